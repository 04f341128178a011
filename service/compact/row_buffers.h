#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/error.h"
#include "compact/options.h"
#include "compact/partition_buffer.h"
#include "lake/event_table.h"

namespace actionlog {

// Another writer's commit has made what this one holds worthless.
class Overtaken : public Error {
 public:
  using Error::Error;
};

// A record on its way to a row.
struct Arriving {
  const LogRecord* record;
  std::optional<EventRecord> event;  // Nothing for a reject.
  Time clock;                        // Its shard's.
  Hour hour;
  Span* span;  // Where it is counted; null if it makes no row.
  Added added = Added::row;
};

// The rows of all partitions since the last commit, within one memory budget. After a throw it must
// be dropped. One thread at a time may use it.
class RowBuffers {
 public:
  // Rows get a share of the memory that `other_bytes` leaves, which may change. `member_table` is for
  // records that are not from a log; see EventTable.
  RowBuffers(const CompactorContext& context, std::function<std::size_t()> other_bytes,
             const MemberTable* member_table = nullptr);

  // Throws Overtaken if the lake's plan or tombstones are no longer those that the rows follow.
  void check_current() const;
  // The change to which stage() adds.
  Change begin() const;

  // Makes rows of `round`, which is in log order, and commits the columns and actions that are new.
  void add(std::span<Arriving> round);

  // True when only a commit can free enough: spilling does not help with very many partitions.
  bool is_crowded() const;

  // Stages every partition's rows, adds them to `change`, and forgets them. `chores` run on the same
  // threads, so that none sits idle. After a throw, `change` has what was staged.
  void stage(Change& change, std::span<const std::function<void()>> chores);

 private:
  struct Action {
    std::string name;
    std::unique_ptr<EventTable> table;  // Null for rejects.
    std::map<Hour, PartitionBuffer> hours;
    std::vector<Arriving*> queue;
    bool is_new = false;
  };
  struct alignas(64) Tools {
    JsonParser parser;
    RowBatch batch;
  };
  struct Partition {
    Action* action;
    Hour hour;
    PartitionBuffer* buffer;
  };

  Action& action_of(std::string_view escaped_name);
  Action& action_named(const std::string& name);
  Added add_row(Action& action, const Arriving& arriving, Tools& tools, bool may_add_columns);
  void fill(Action& action, Tools& tools);
  void add_deferred();
  void commit_names();
  void relieve();
  void measure(Action& action);
  std::vector<Partition> largest_first();
  std::size_t table_bytes() const;
  std::size_t rows_bytes() const { return context_.options.rows_bytes(other_bytes_()); }

  const CompactorContext& context_;
  std::function<std::size_t()> other_bytes_;
  const MemberTable* member_table_;
  std::int64_t rules_epoch_;
  Tombstones erased_;
  CatalogDraft catalog_;
  SpillFile spill_;
  std::vector<Tools> tools_;  // By worker.
  std::map<std::string, Action> actions_;
  boost::unordered_flat_map<std::string, Action*, TextHash, SameText> by_escaped_name_;
  std::vector<Action*> queued_;
  std::size_t new_actions_ = 0;
  std::atomic<std::size_t> partitions_ = 0;
  std::size_t unpacked_max_ = 0;  // Later partitions start packed.
  std::atomic<std::size_t> row_bytes_ = 0;
  Counter& misfits_;
  Counter& capped_values_;
  Counter& overflowed_;
  Counter& spills_;
  Gauge& memory_;
};

}  // namespace actionlog
