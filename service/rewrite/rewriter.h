#pragma once

#include "compact/row_buffers.h"
#include "event/member_table.h"
#include "lake/scan_lake.h"

namespace actionlog {

// What a rewrite came to.
struct RewriteTally {
  Amendments amendments;
  std::int64_t hours = 0;
  std::int64_t files = 0;       // That were replaced.
  std::int64_t rows = 0;        // That were made anew from events.
  std::int64_t duplicates = 0;  // Left out because the lake has them.
  std::int64_t repeats = 0;     // Those of the duplicates whose id an earlier row of the import had.
  std::int64_t erased = 0;      // Left out because of a tombstone.

  RewriteTally& operator+=(const RewriteTally& more);
};

struct RewriteOptions {
  bool is_dry_run = false;
  std::function<void()> on_commit = [] {};
  std::function<void(std::size_t hours_done, std::size_t hours)> on_progress = [](std::size_t, std::size_t) {
  };
};

// The work on one hour. What it adds and removes is committed together or not at all.
class HourEdit {
 public:
  Hour hour() const { return hour_; }
  const std::vector<DataFile>& files() const { return files_; }
  const std::string& rebuilt_under() const { return content_.rebuilt_under; }
  // The hour is open and a race was lost. A busy compactor merges some action's files at nearly every commit,
  // so an editor that removes files must now take one action at a time.
  bool is_contested() const { return is_contested_; }
  // For reading in full, and for reading a few columns.
  ParquetFile open(const DataFile& file) const;
  ParquetFile peek(const DataFile& file) const;

  // Makes a row of an event's record, or of a reject's. `read` is for an event that is written another way.
  using ReadEvent = std::optional<EventRecord>(std::string_view);
  void add(std::string_view record, LogPlace place, ReadEvent& read = read_event_record);
  // What became of the records added since the last call.
  Span count_added();

  void remove(const DataFile& file);
  // Replaces `file` with a copy that lacks the rows marked in `dropped`.
  void drop_rows(const DataFile& file, const ParquetFile& opened, const std::vector<bool>& dropped);

  Rewrite rewrite;                             // The editor fills in `made` and `rebuilt_under`.
  RewriteTally tally;                          // And here, what the rewriter cannot see.
  bool has_more = false;                       // The hour comes again after this commit.
  std::function<void()> on_part_done = [] {};  // With `has_more`, called if that commit was made.

 private:
  friend class Rewriter;
  struct Batch;

  HourEdit(Batch& batch, Hour hour, Change& change);
  void make_rows();

  Batch& batch_;
  Hour hour_;
  HourContent content_;
  std::vector<DataFile> files_;
  HourChange& change_;
  bool has_rows_ = false;
  bool is_contested_ = false;
  Span added_;
};

// The one way that operators change hours, sealed or open, beside running compactors.
class Rewriter {
 public:
  using Editor = std::function<void(HourEdit&)>;

  Rewriter(const CompactorContext& context, RewriteOptions options)
      : context_(context), options_(std::move(options)) {}

  const CompactorContext& context() const { return context_; }
  bool is_dry_run() const { return options_.is_dry_run; }
  // Of the PackedMembers in the records that editors add.
  MemberTable& member_table() { return member_table_; }

  // Calls `edit` for each hour, in order, and again if another writer got there first. Small hours
  // share a commit. With `seals`, past hours of a lake that has no compactor are sealed.
  RewriteTally run(std::span<const Hour> hours, const Editor& edit, bool seals = false);

 private:
  struct Run {
    const Editor& edit;
    bool seals;
    RewriteTally total;
    bool has_lost_race = false;
    std::optional<Hour> half_done;
  };

  std::size_t run_batch(std::span<const Hour> hours, Run& run);

  const CompactorContext& context_;
  RewriteOptions options_;
  MemberTable member_table_;
};

}  // namespace actionlog
