#include "rewrite/importer.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "lake/reject_table.h"
#include "rewrite/new_events.h"

namespace actionlog {
namespace {

// Hours that have not begun stay in the lake's state until they end.
constexpr Hour hours_ahead_max = Hour{366} * 24;

// Not its detail, which names a file that may have moved.
std::string key_of_reject(std::string_view reason, std::string_view text) {
  return content_id(std::format("{} {}", reason, text));
}

// An event waits as this head, its id, action and source, and then its JSON.
struct WaitingHead {
  Time received_at;
  std::uint32_t id_bytes;
  std::uint32_t action_bytes;
  std::uint64_t source_bytes;  // A word, so that there is no padding to store.
};

std::optional<EventRecord> read_waiting(std::string_view text) {
  const auto head = load<WaitingHead>(text.data());
  const char* id = text.data() + sizeof head;
  const char* action = id + head.id_bytes;
  const char* source = action + head.action_bytes;
  const char* json = source + head.source_bytes;
  return EventRecord{.action = {action, source},
                     .id = {id, action},
                     .source = {source, json},
                     .received_at = head.received_at,
                     .event = {json, text.end()}};
}

}  // namespace

Importer::Importer(Rewriter& rewriter)
    : rewriter_(rewriter),
      context_(rewriter.context()),
      now_(context_.lake.layout().hour_of(context_.clock.now())),
      events_(context_.scratch, context_.options.memory_bytes / 16),
      ids_(context_.scratch, context_.options.memory_bytes / 64),
      rejects_(context_.scratch, 1 * MiB) {}

std::optional<Reject> Importer::fault_of(Time time) const {
  const Hour hour = context_.lake.layout().hour_of(time);
  if (const auto kept_from = context_.lake.state().kept_from; hour < kept_from) {
    return Reject{"time_out_of_range",
                  std::format("its time is {}, and retention has removed every day before {}",
                              format_time(time), day_folder(*kept_from))};
  }
  if (time >= Time() && hour <= now_ + hours_ahead_max) return std::nullopt;
  return Reject{"time_out_of_range",
                std::format("its time, {}, is before 1970 or over a year ahead", format_time(time))};
}

void Importer::add(const Records& records, std::string_view packed) {
  for (std::size_t i = 0; i < records.size(); ++i) {
    const std::string_view record = records.value(i);
    if (const auto event = read_event_record(record)) {
      keep(*event, id_of(*event), packed);
    } else if (rejects_.count(0) < rejects_kept_max) {
      rejects_.add(0, {record});
    }
  }
}

void Importer::add(const EventIdentity& identity, Time received_at, std::string_view json,
                   std::string_view packed) {
  keep({.action = identity.action, .id = identity.id, .received_at = received_at, .event = json},
       id_of(identity), packed);
}

void Importer::keep(const EventRecord& event, EventId id, std::string_view packed) {
  const Hour hour = context_.lake.layout().hour_of(event.received_at);
  const WaitingHead head(event.received_at, event.id.size(), event.action.size(), event.source.size());
  events_.add(hour, {bytes_of(head), event.id, event.action, event.source, event.event, packed});
  ids_.add(hour, {bytes_of(ArrivingId{id, has_blank(event.id) ? 1U : 0U})});
}

void Importer::add_events(HourEdit& edit) const {
  std::size_t count = events_.count(edit.hour());
  if (count == 0) return;
  for (const DataFile& file : edit.files()) count += file.rows;
  NewEvents events(context_, count);
  for (const DataFile& file : edit.files()) {
    if (file.action != rejects_action)
      for_each_id(edit.peek(file), file.action, [&](EventId id) { events.note_stored(id); });
  }
  ids_.for_each(edit.hour(), [&](std::string_view id) { events.note_arriving(load<ArrivingId>(id.data())); });
  events.compare(edit.tally);

  using enum NewEvents::Verdict::Kind;
  std::string numbered;
  events_.for_each(edit.hour(), [&](std::string_view waiting) {
    const auto [kind, number] = events.next();
    if (kind == needs_number) {
      numbered = waiting;
      fill_blank(numbered.data() + sizeof(WaitingHead) + load<WaitingHead>(waiting.data()).id_bytes, number);
      waiting = numbered;
    }
    if (kind != duplicate) edit.add(waiting, {LogPlace::imported, 0}, read_waiting);
  });
}

void Importer::add_rejects(HourEdit& edit) const {
  JsonParser parser;
  const auto key_of = [&](std::string_view record) {
    const Json& reject = *parser.parse(record, 1).value();
    return key_of_reject(reject.find("reason")->text, reject.find("text")->text);
  };
  boost::unordered_flat_map<std::string, std::int64_t> stored;
  rejects_.for_each(0, [&](std::string_view record) { stored[key_of(record)] = 0; });
  for (const Hour hour : std::set(context_.lake.state().hours_with_imported_rejects)) {
    for (const DataFile& entry : kept_content(context_.lake, hour).files) {
      if (entry.action != rejects_action) continue;
      const ParquetFile file = open_data_file(context_.lake.store(), context_.scratch, hour, entry);
      for (int group = 0; group < file.row_groups(); ++group) {
        for (RejectRows rows(file, group); rows.next();) {
          if (LogPlace::of(rows.row()).shard != LogPlace::imported) continue;
          if (const auto found = stored.find(key_of_reject(rows.reject().reason, rows.text()));
              found != stored.end())
            ++found->second;
        }
      }
    }
  }
  rejects_.for_each(0, [&](std::string_view record) {
    if (--stored[key_of(record)] < 0) edit.add(record, {LogPlace::imported, 0});
  });
}

RewriteTally Importer::finish() {
  const LakeState& state = context_.lake.state();
  std::set<Hour> hours(std::from_range, events_.numbers());
  if (rejects_.count(0) != 0) hours.insert(now_);
  // With no compactor, the hours that earlier imports left open are ours to seal.
  if (state.shards.empty()) hours.insert_range(std::views::keys(state.open_hours));
  const auto edit_hour = [&](HourEdit& edit) {
    add_events(edit);
    const Span events = edit.count_added();
    if (edit.hour() == now_ && rejects_.count(0) != 0) add_rejects(edit);
    edit.rewrite.made = {.imported = events.rows,
                         .imported_rejects = events.rejects + edit.count_added().rejects};
    edit.tally.erased = events.erased;
  };
  return rewriter_.run(std::ranges::to<std::vector>(hours), edit_hour, true);
}

}  // namespace actionlog
