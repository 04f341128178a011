#include "event/intake.h"

#include <algorithm>
#include <format>

#include "base/json_text.h"
#include "base/random.h"
#include "event/action_name.h"
#include "event/enforcer.h"
#include "event/redact.h"

namespace actionlog {
namespace {

bool is_absent(const Json* value) { return value == nullptr || value->is(JsonKind::null); }

std::optional<Reject> size_fault(std::size_t size, const Limits& limits) {
  if (size <= limits.event_bytes_max) return std::nullopt;
  return Reject{"event_too_large",
                std::format("it has {} bytes; the limit is {}", size, limits.event_bytes_max)};
}

}  // namespace

std::optional<Reject> identity_fault(const EventIdentity& identity, const Limits& limits) {
  if (identity.action.size() > limits.action_bytes_max)
    return Reject{"invalid_action", std::format("the action passes {} bytes", limits.action_bytes_max)};
  if (const auto fault = action_name_fault(identity.action))
    return Reject{"invalid_action", std::string(*fault)};
  for (const auto& [name, size] : {std::pair(Fields::id, identity.id.size()),
                                   {Fields::device_id, identity.device_id.size()},
                                   {Fields::user_id, identity.user_id.size()}}) {
    if (size > limits.id_bytes_max)
      return Reject{"id_too_long",
                    std::format("\"{}\" passes {} bytes", Fields::keys[name], limits.id_bytes_max)};
  }
  return std::nullopt;
}

std::string Intake::Observer::give_id(const Json&) { return random_uuid(); }

Intake::Intake(const Limits& limits) : limits_(limits), unbatcher_(limits) {}
Intake::~Intake() = default;

std::expected<Admission, Refusal> Intake::admit(const Submission& submission, Observer& observer) {
  const std::string_view body = submission.body;
  Admission admission;
  admission.records.reserve(body.size() + body.size() / 4 + 256);
  admission_ = &admission;
  submission_ = &submission;
  observer_ = &observer;
  bytes_examined_ = 0;
  if (submission.plan != nullptr && !enforcer_) enforcer_ = std::make_unique<Enforcer>();
  if (auto split = unbatcher_.split(body, *submission.mapping, *this); !split) {
    Refusal& refusal = split.error();
    if (!submission.rejects_unreadable_body || refusal.kind == Refusal::Kind::empty_body) {
      return std::unexpected(std::move(refusal));
    }
    on_broken(body, {std::string(refusal.code()), std::move(refusal.detail)});
  }
  if (is_full()) {
    return std::unexpected(Refusal{
        Refusal::Kind::too_large,
        std::format(
            "a request may hold {} events, and {} bytes once the batch's context is in each; split it",
            limits_.events_max, limits_.record_bytes_max)});
  }
  return admission;
}

bool Intake::is_full() const {
  return admission_->events() > limits_.events_max ||
         std::max(admission_->records.bytes(), bytes_examined_) > limits_.record_bytes_max;
}

void Intake::on_batch(const Json* batch) {
  shared_ = {};
  rest_of_batch_.clear();
  if (batch != nullptr) {
    edits_.clear();
    shared_ = Mapper::map_batch(*batch, *submission_->mapping, edits_);
    for (const Json& member : *batch) {
      if (!member.text.empty() && member.text == submission_->write_key) edits_.remove(member);
    }
    if (submission_->plan != nullptr)
      remove_spare_places(*submission_->plan, *batch, *submission_->mapping, edits_);
    edits_.copy(batch->raw, rest_of_batch_);
    if (rest_of_batch_.view() == "{}") rest_of_batch_.clear();
  }
  if (!submission_->context.empty()) add_request_context();
}

void Intake::add_request_context() {
  const auto parse_context = [&] { return context_parser_.parse(context_.view(), depth_limit).value(); };
  const Json* own = shared_[Fields::context];
  if (own != nullptr && !own->is(JsonKind::object)) return;
  context_ = Bytes(submission_->context);
  if (own != nullptr) {
    edits_.clear();
    edits_.merge(*own, *parse_context());
    context_.clear();
    edits_.copy(own->raw, context_);
  }
  bytes_examined_ += context_.size();
  shared_[Fields::context] = parse_context();
}

void Intake::on_event(const Json& event) {
  if (!event.is(JsonKind::object)) {
    on_broken(event.raw, {"not_an_object", "an event is a JSON object"});
    return;
  }
  edits_.clear();
  Fields fields = mapper_.map_event(event, *submission_->mapping, edits_);
  inherit(event, fields);
  if (!submission_->client_ip.empty()) {
    const std::string_view key = Fields::keys[Fields::client_ip];
    if (fields[Fields::client_ip] != nullptr) step_aside(event, key, edits_);
    edits_.add_member(event, key, json_quoted(submission_->client_ip));
  }
  Arrival arrival = submission_->arrival;
  std::optional<Reject> reject = fault_of(event, fields);
  if (!reject) reject = observer_->on_valid(event, fields, edits_, arrival);
  if (submission_->plan != nullptr) return follow_plan(event, fields, arrival, std::move(reject));
  if (reject) return refuse(event, std::move(*reject));
  accept(event, arrival,
         {fields[Fields::action]->text, id_text(fields[Fields::id]), id_text(fields[Fields::device_id]),
          id_text(fields[Fields::user_id])},
         event);
}

void Intake::follow_plan(const Json& event, const Fields& fields, const Arrival& arrival,
                         std::optional<Reject> reject) {
  const Plan& plan = *submission_->plan;
  Enforcer& enforcer = *enforcer_;
  PlanTally& tally = admission_->tally;
  for (const Json& value : std::span(&event, names_action(fields) ? 1 : event.nodes)) {
    if (value.is(JsonKind::object)) remove_spare_places(plan, value, *submission_->mapping, edits_);
  }
  if (!enforcer.begin(plan, event, fields, edits_))
    return on_broken("", {"too_deep", "with what is added to it, it nests too deeply"});
  const std::size_t dropped = enforcer.scrub(submission_->mapping->batch, submission_->was_stored);
  const Json& scrubbed = enforcer.event();
  // A hash can be far longer than its value.
  const std::size_t size = edits_.edited_size(scrubbed.raw);
  bytes_examined_ += size - std::min(size, scrubbed.raw.size());
  if (const auto rule = enforcer.blocking_rule()) {
    tally.blocked_by.resize(plan.spec().blocks.size());
    ++tally.blocked_by[*rule];
    ++admission_->blocked;
    return;
  }
  tally.privacy_dropped += dropped;
  if (!reject) reject = size_fault(size, limits_);
  if (reject) return refuse(scrubbed, std::move(*reject));
  if (auto violation = enforcer.judge(tally)) return hold_for_replay(scrubbed, std::move(*violation));
  accept(event, arrival,
         {fields[Fields::action]->text, id_text(fields[Fields::id]), enforcer.stored_id(Fields::device_id),
          enforcer.stored_id(Fields::user_id)},
         scrubbed);
}

// edits_ are those of `event`.
void Intake::accept(const Json& sent, const Arrival& arrival, EventIdentity identity, const Json& event) {
  std::string given_id;
  if (identity.id.empty()) identity.id = given_id = observer_->give_id(sent);
  admission_->records.add_event(arrival, identity, event.raw, edits_);
  ++admission_->accepted;
  observer_->on_accepted(identity.action);
}

std::string_view Intake::edited(const Json& event) {
  edited_.clear();
  edits_.copy(event.raw, edited_);
  return edited_.view();
}

void Intake::refuse(const Json& event, Reject reject) {
  if (observer_->keeps_reject()) keep_start(edited(event), reject);
  report(std::move(reject));
}

void Intake::hold_for_replay(const Json& event, Reject reject) {
  const std::string_view text = edited(event);
  // A reject's text is a JSON string. The log has room for the largest event and a little more.
  const std::size_t escapes = std::ranges::count_if(
      text, [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; });
  if (text.size() + escapes > limits_.event_bytes_max + reject_text_bytes_max) {
    reject.detail += "; it is too large to keep whole";
    return refuse(event, std::move(reject));
  }
  admission_->records.add_reject(submission_->arrival, reject, text);
  report(std::move(reject));
}

void Intake::on_broken(std::string_view text, Reject reject) {
  // No rule can say what is personal in a text that is not an event.
  const bool is_private = submission_->plan != nullptr && submission_->plan->has_privacy_rules();
  if (observer_->keeps_reject()) keep_start(is_private ? "" : text, reject);
  report(std::move(reject));
}

void Intake::keep_start(std::string_view text, const Reject& reject) {
  const std::string_view key = submission_->write_key;
  const KeyPath& key_path = submission_->mapping->key;
  // Any key that begins within the limit is seen whole, and none of what follows it is kept.
  std::size_t size = limits_.reject_bytes_max;
  if (const std::size_t last = key.empty() ? size : text.rfind(key, size); last < size) {
    size = std::max(size, last + key.size());
  }
  const std::string kept =
      without_keys(text.substr(0, size), key, key_path.empty() ? std::string_view() : key_path.back());
  admission_->records.add_reject(submission_->arrival, reject,
                                 std::string_view(kept).substr(0, limits_.reject_bytes_max));
}

void Intake::report(Reject reject) {
  admission_->rejected.push_back({admission_->events(), std::move(reject)});
}

void Intake::inherit(const Json& event, Fields& fields) {
  for (const Fields::Name name : Fields::inherited) {
    const Json*& own = fields[name];
    const Json* fallback = shared_[name];
    if (fallback == nullptr) continue;
    bytes_examined_ += fallback->raw.size();
    if (own == nullptr) {
      edits_.add_member(event, Fields::keys[name], fallback->raw);
    } else if (own->is(JsonKind::null)) {
      edits_.replace(*own, fallback->raw);
    } else if (own->is(JsonKind::object) && fallback->is(JsonKind::object)) {
      edits_.merge(*own, *fallback);
    }
    if (!is_absent(own)) continue;
    own = fallback;
    fields.origins[name] = shared_.origins[name];
  }
  if (rest_of_batch_.empty()) return;
  // They cannot go beside the event's own: a batch's `id` would make all its events one.
  constexpr std::string_view key = "_batch";
  if (event.find(key) != nullptr) {
    step_aside(event, key, edits_);
  } else {
    edits_.remove_members(event, key);
  }
  edits_.add_member(event, key, rest_of_batch_.view());
  bytes_examined_ += rest_of_batch_.size();
}

std::optional<Reject> Intake::fault_of(const Json& event, const Fields& fields) {
  if (auto reject = size_fault(edits_.edited_size(event.raw), limits_)) return reject;
  const Json* action = fields[Fields::action];
  if (is_absent(action) || (action->is(JsonKind::string) && action->text.empty())) {
    const std::vector<KeyPath>& places = submission_->mapping->places[Fields::action];
    return Reject{"missing_action", std::format("the event has no \"{}\", or an empty one",
                                                places.empty() ? "action" : places.front().back())};
  }
  if (!action->is(JsonKind::string)) return Reject{"invalid_action", "\"action\" is not a string"};
  return identity_fault({action->text, id_text(fields[Fields::id]), id_text(fields[Fields::device_id]),
                         id_text(fields[Fields::user_id])},
                        limits_);
}

}  // namespace actionlog
