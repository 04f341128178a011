#include "import/row_intake.h"

#include "base/error.h"
#include "base/json_text.h"
#include "event/plan.h"
#include "import/text_stream.h"
#include "rewrite/event_ids.h"

namespace actionlog {
namespace {

constexpr std::size_t probe_bytes_max = 64 * KiB;

std::string member(std::string_view key, std::string_view json) {
  return std::format("{}:{},", quote_any_bytes(key), json);
}

std::string syntax_fault(std::string_view text) {
  if (!Scanner(text).value()) return "it is cut off, or lacks a quote or a bracket";
  return "it is not valid JSON; look for a missing or extra comma, a wrong quote or a raw control character";
}

}  // namespace

RowIntake::RowIntake(const ImportOptions& options, const Limits& limits, const Plan* plan, Time now,
                     Importer& importer, ReadTally& tally)
    : options_(options),
      limits_(limits),
      plan_(plan),
      now_(now),
      importer_(importer),
      tally_(tally),
      intake_(limits),
      dater_(options),
      flat_(options, {}),
      packed_(importer.member_table()) {
  check_against_plan(flat_);
}

void RowIntake::check_against_plan(const RowLayout& layout) const {
  if (const auto conflict = plan_ != nullptr ? plan_->conflict_with(layout.mapping) : std::nullopt)
    throw Error("the plan does not fit these flags: {}", *conflict);
}

void RowIntake::start(const Input& input) {
  name_ = input.name;
  folder_fields_ = input.folder_fields;
  given_.clear();
  for (const auto& [key, value] : input.folder_fields) given_ += member(key, quote_any_bytes(value));
  tally_.look_for_fields(given_);
  if (!options_.action.empty()) given_ += member(given_action_key, quote_any_bytes(options_.action));
  is_action_given_ =
      !options_.action.empty() || input.folder_fields.contains(std::string(options_.name_of(Fields::action)));
  has_lines_ = input.lake.empty();
}

void RowIntake::on_columns(std::span<const std::string> names, bool has_lines) {
  tally_.set_columns(names);
  has_lines_ = has_lines;
  field_columns_ = FieldColumns::find(names, folder_fields_, options_, importer_.member_table());
  shape_.emplace(names, flat_, field_columns_, importer_.member_table());
}

void RowIntake::on_cells(Cells cells, std::uint64_t line) {
  cells_ = cells;
  packed_.clear();
  // A plan looks at every member.
  if (plan_ == nullptr && !was_batch_ && (field_columns_ ? add_by_columns() : add_packed(line))) {
    tally_.count(1, 0);
  } else {
    on_row({shape_.value().json_of(cells, nullptr), line});
  }
  cells_ = {};
}

// The two short ways, for a row that is plainly one good event. False leaves it to be judged as a whole.
bool RowIntake::add_by_columns() {
  auto taken = field_columns_.value().take(cells_, packed_);
  if (!taken) return false;
  auto& [identity, time] = *taken;
  const std::string_view json = shape_.value().json_of(cells_, &packed_);
  const auto is_plain = [](std::string_view text) { return !needs_escapes(text) && is_utf8(text); };
  if (!can_keep_packed(json.size() + identity.action.size() + identity.id.size()) ||
      !is_plain(identity.action) || !is_plain(identity.id) || identity_fault(identity, limits_) ||
      importer_.fault_of(time) || (json != "{}" && !parser_.parse(json, limits_.depth_max)))
    return false;
  const std::string given_id = identity.id.empty() ? id_of_cells() : "";
  if (identity.id.empty()) identity.id = given_id;
  importer_.add(identity, time, json, packed_.view());
  return true;
}

bool RowIntake::add_packed(std::uint64_t line) {
  const Row row{shape_.value().json_of(cells_, &packed_), line};
  if (!can_keep_packed(row.json.size())) return false;
  tally_.look_for_fields(row.json);
  const Admission admission = admit_flat(row);
  if (admission.accepted == 1) importer_.add(admission.records, packed_.view());
  return admission.accepted == 1;
}

// Checks what Intake cannot see: the packed members, and the size of the row with them.
bool RowIntake::can_keep_packed(std::size_t other_bytes) const {
  constexpr std::size_t escape_bytes_max = 6;
  const std::size_t bytes_most =
      given_.size() + other_bytes + shape_.value().key_bytes() + (escape_bytes_max * packed_.text_bytes());
  return bytes_most <= limits_.event_bytes_max / 2 && is_utf8(packed_.view());
}

void RowIntake::on_note(std::string_view note) { tally_.note(std::format("{}: {}", name_, note)); }

// Most files hold either events or batches, so the guess from the last row saves a pass over this one.
void RowIntake::on_row(const Row& row) {
  if (!row.json.starts_with('{'))
    return on_broken(row.json, row.line, {"not_an_object", "a row is a JSON object"});
  // Where fields are whole columns, a deeper key of the same name is not the field.
  if (cells_.empty() || !field_columns_) tally_.look_for_fields(row.json);
  if (was_batch_ && add_if_batch(row)) return;
  const Admission admission = admit_flat(row);
  if (admission.events() != 1 && add_if_several(row)) return;
  if (admission.accepted == 0 && add_if_batch(row)) return;
  keep(admission, row);
}

// Joining files that lack a last line end puts two rows on one line.
bool RowIntake::add_if_several(const Row& row) {
  Scanner scanner(row.json);
  if (!scanner.value() || scanner.at_end()) return false;
  for (scanner = Scanner(row.json); !scanner.at_end(); scanner.take(',')) {
    const std::string_view rest = scanner.rest();
    const std::string_view next = rest.starts_with('{') ? scanner.value().value_or(rest) : rest;
    on_row({next, row.line});
    if (next.size() == rest.size()) break;
  }
  return true;
}

bool RowIntake::add_if_batch(const Row& row) {
  const auto nested = find_nested_events(row.json, options_, is_action_given_);
  const auto elements = nested ? elements_of(nested->list) : std::nullopt;
  was_batch_ = elements.has_value();
  if (!was_batch_) return false;
  tally_.look_for_fields(row.json);
  const auto for_each = [&](const RowVisitor& visit) {
    Row event{.json = row.json.substr(0, 0), .line = row.line};
    for (const std::string_view element : *elements) {
      event.line += count_line_ends({event.json.begin(), element.begin()});
      event.json = element;
      visit(event);
    }
  };
  add_batch(
      {{row.json.begin(), nested->list.begin() + 1}, {nested->list.end() - 1, row.json.end()}, for_each},
      *nested);
  return true;
}

void RowIntake::on_long_row(const ListedRows& row, std::uint64_t line) {
  std::string probe(row.before);
  row.for_each([&](const Row& element) {
    tally_.look_for_fields(element.json);
    if (probe.size() > row.before.size() + probe_bytes_max) return;
    probe.append(probe.size() == row.before.size() ? "" : ",").append(element.json);
  });
  probe += row.after;
  tally_.look_for_fields(probe);
  const auto nested = find_nested_events(probe, options_, is_action_given_);
  if (nested && nested->list.data() + 1 == probe.data() + row.before.size()) return add_batch(row, *nested);
  reject("", {probe, line},
         {"event_too_large", std::format("it passes {} bytes, and is no list of events with a \"{}\"",
                                         limits_.event_bytes_max, options_.name_of(Fields::action))});
}

// Each event is submitted alone in its batch, so that it has a line, and an id that its neighbours do not
// change.
void RowIntake::add_batch(const ListedRows& batch, const NestedEvents& nested) {
  const RowLayout layout(options_, nested.path);
  check_against_plan(layout);
  const std::string action =
      nested.action.empty() || !options_.action.empty() ? "" : member(given_action_key, nested.action);
  batch_time_ = nested.time;
  batch.for_each([&](const Row& event) {
    body_.clear();
    body_.append(batch.before);
    append_with_given(event.json, action);
    body_.append(batch.after);
    keep(admit(body_.view(), event, layout), {body_.view(), event.line});
  });
  batch_time_ = {};
}

// At its start, so that a member of the row's own wins.
void RowIntake::append_with_given(std::string_view json, std::string_view more) {
  Scanner scanner(json);
  if (!scanner.take('{') || (given_.empty() && more.empty())) return body_.append(json);
  body_.append("{");
  body_.append(given_);
  body_.append(more);
  if (!scanner.at_end() && scanner.rest().starts_with('}')) body_.resize(body_.size() - 1);
  body_.append(scanner.rest());
}

Admission RowIntake::admit_flat(const Row& row) {
  body_.clear();
  if (!given_.empty()) append_with_given(row.json, "");
  return admit(given_.empty() ? row.json : body_.view(), row, flat_);
}

Admission RowIntake::admit(std::string_view body, const Row& row, const RowLayout& layout) {
  layout_ = &layout;
  submitted_ = body;
  try {
    auto admission = intake_.admit({.body = body,
                                    .arrival = {now_},
                                    .mapping = &layout.mapping,
                                    .rejects_unreadable_body = true,
                                    .plan = plan_,
                                    .was_stored = plan_ != nullptr && dater_.may_be_exported(body)},
                                   *this);
    if (!admission) throw Error("{}", admission.error().detail);
    return std::move(*admission);
  } catch (const Error& error) {
    throw Error("{} {}: {}", has_lines_ ? "line" : "row", row.line, error.what());
  }
}

std::optional<Reject> RowIntake::on_valid(const Json& event, const Fields&, Edits& edits, Arrival& arrival) {
  if (layout_->mapping.places[Fields::action].size() > 1) edits.remove_members(event, given_action_key);
  return dater_.date(event, *layout_, batch_time_, edits, arrival).or_else([&] {
    return importer_.fault_of(arrival.received_at);
  });
}

std::string RowIntake::give_id(const Json& event) {
  const bool is_flat = layout_ == &flat_;
  if (!cells_.empty() && is_flat) return id_of_cells();
  minified_.clear();
  append_minified(minified_, is_flat ? event.raw : submitted_);
  return content_id(minified_);
}

std::string RowIntake::id_of_cells() {
  content_.clear();
  content_.append(given_);
  shape_.value().append_content(cells_, content_);
  return content_id(content_.view());
}

void RowIntake::keep(const Admission& admission, const Row& row) {
  if (admission.rejected.empty()) {
    importer_.add(admission.records);
    tally_.count(admission.accepted, admission.blocked);
    return;
  }
  // The record's text, and not the row's, since Intake has taken out what must not be kept.
  const Bytes record(admission.records.value(0));
  const Json* text = parser_.parse(record.view(), 1).value()->find("text");
  const Reject& fault = admission.rejected.front().reject;
  // That refusal speaks of a request's body, and counts lines from the row's start.
  const bool is_refusal = fault.reason == Refusal{Refusal::Kind::malformed_json}.code();
  reject(text != nullptr ? text->text : "", row,
         is_refusal ? Reject{"invalid_json", syntax_fault(submitted_)} : fault);
}

void RowIntake::on_broken(std::string_view text, std::uint64_t line, const Reject& reject) {
  // No rule can say what is personal in text whose structure is unknown.
  this->reject(plan_ != nullptr && plan_->has_privacy_rules() ? "" : text.substr(0, limits_.reject_bytes_max),
               {.line = line}, reject);
}

void RowIntake::reject(std::string_view text, const Row& row, const Reject& reject) {
  const Reject placed{reject.reason, std::format("{}, {} {}: {}", name_, has_lines_ ? "line" : "row",
                                                 row.line, reject.detail)};
  Records records;
  records.add_reject({now_}, placed, text);
  importer_.add(records);
  tally_.count_reject(placed, row.json);
}

}  // namespace actionlog
