#pragma once

#include "rewrite/buckets.h"
#include "rewrite/event_ids.h"
#include "rewrite/rewriter.h"

namespace actionlog {

// Stores records that never were in the log. Nothing enters the lake before finish(), and nothing that
// the lake has enters it again. One thread at a time may use it.
class Importer {
 public:
  // Further rejects are left to the caller to count.
  static constexpr std::size_t rejects_kept_max = 100'000;

  explicit Importer(Rewriter& rewriter);

  // Why no row can be filed under `time`, if so.
  std::optional<Reject> fault_of(Time time) const;

  // An event goes to the hour of its `received_at`, and has an id of its own or a content_id().
  // A reject goes to the present hour. `packed` is PackedMembers for the one event in `records`, or "".
  void add(const Records& records, std::string_view packed = "");
  // An event that has no record. Its action and id need no escapes, and `json` is valid.
  void add(const EventIdentity& identity, Time received_at, std::string_view json, std::string_view packed);
  MemberTable& member_table() { return rewriter_.member_table(); }

  RewriteTally finish();

 private:
  void keep(const EventRecord& event, EventId id, std::string_view packed);
  void add_events(HourEdit& edit) const;
  void add_rejects(HourEdit& edit) const;

  Rewriter& rewriter_;
  const CompactorContext& context_;
  Hour now_;
  Buckets events_;  // By hour.
  Buckets ids_;     // Theirs, in the same order.
  Buckets rejects_;
};

}  // namespace actionlog
