#pragma once

#include "lake/data_files.h"
#include "lake/row_batch.h"
#include "store/spill_file.h"

namespace actionlog {

// One partition's rows since the last commit. One thread at a time may use it.
//
// A row group has a fixed cost for each column, in memory and again each time it is encoded. So a quiet
// partition's rows stay packed, also on scratch, until the commit or until they make a fair row group.
class PartitionBuffer {
 public:
  // With less memory than this for a partition, columns do not pay.
  static constexpr std::size_t columns_bytes_min = 2 * MiB;

  RowGroup& rows() { return rows_; }
  // Only while it has no rows.
  void start_packed() { rows_.packed.emplace(); }

  // As of the last measure().
  std::size_t memory() const { return memory_; }
  bool is_full() const { return is_full_; }
  // Returns how much memory() grew, modulo 2^64.
  std::size_t measure();

  void spill(SpillFile& spill, Codec codec, RowBatch& batch);

  // Makes one file of all the rows, or several if it would pass `file_bytes`.
  std::vector<AddedFile> stage(const SpillFile& spill, const PartitionOutput& output,
                               std::uint64_t file_bytes, RowBatch& batch);

 private:
  void spill_packed(SpillFile& spill);
  void spill_columns(SpillFile& spill, Codec codec);
  void unpack(const SpillFile& spill, RowBatch& batch);

  std::vector<std::shared_ptr<const Blob>> spilled_groups_;  // Parquet files.
  std::vector<SpillFile::Block> spilled_pieces_;             // The first of rows_.
  std::size_t spilled_piece_bytes_ = 0;                      // Before compression.
  RowGroup rows_;
  std::size_t memory_ = 0;
  std::uint32_t measured_rows_ = 0;
  bool is_full_ = false;
};

}  // namespace actionlog
