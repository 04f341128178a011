#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "event/json.h"
#include "event/record.h"
#include "lake/catalog.h"
#include "lake/row_batch.h"
#include "lake/scan_lake.h"
#include "lake/tombstones.h"

namespace actionlog {

// Where an event stood in the log.
struct LogPlace {
  static constexpr Shard imported = -1;  // It stood nowhere.

  Shard shard;
  Offset offset;

  static LogPlace of(const DecodedRows& row) {
    if (row.values(fixed::log_shard).is_null) return {imported, 0};
    return {static_cast<Shard>(row.word(fixed::log_shard)), static_cast<Offset>(row.word(fixed::log_offset))};
  }

  void put(RowBatch& batch) const {
    if (shard == imported) return;
    batch.put(fixed::log_shard, static_cast<std::uint64_t>(shard));
    batch.put(fixed::log_offset, static_cast<std::uint64_t>(offset));
  }
};

enum class Added : std::uint8_t { row, nothing, erased };

// Turns one action's events into rows: the one path from events to columns. It learns the action's
// paths as a tree, and guesses each key from the one before. One thread at a time may use it.
class EventTable {
 public:
  // `columns` are those that the action has already. With `member_table`, events may have PackedMembers.
  EventTable(std::string action, const std::vector<const Column*>& columns, const MemberTable* member_table);
  ~EventTable();

  // Adds a row to `batch`, for `rows`, which must not outlive the table. The record must outlive the
  // batch's next flush. Nothing is added if the event is invalid or needs a column that may
  // not be added. Tables on several threads may share `catalog` while none `may_add_columns`.
  Added add(const EventRecord& record, LogPlace place, JsonParser& parser, CatalogDraft& catalog,
            bool may_add_columns, const Tombstones& erased, RowBatch& batch, RowGroup& rows);

  // The columns that the action has gained since the last call.
  std::vector<std::string> take_new_columns() { return std::exchange(new_columns_, {}); }

  struct Counts {
    std::int64_t misfits = 0;  // Values that did not fit their path's main column.
    std::int64_t capped = 0;   // Values that a cap sent to `extra`.
  };
  Counts take_counts() { return std::exchange(counts_, {}); }

  std::size_t memory() const;

 private:
  struct Node;
  struct Tree;
  class Row;

  std::string action_;
  const MemberTable* member_table_;
  std::deque<Field> fields_;  // By slot.
  std::unique_ptr<Tree> tree_;
  std::vector<std::string> new_columns_;
  Counts counts_;
};

}  // namespace actionlog
