#include "compact/partition_buffer.h"

namespace actionlog {
namespace {

// Enough for a row group that a merge copies without decoding it.
constexpr std::size_t packed_bytes_max = 4 * MiB;

struct MemorySink final : Sink {
  void write(std::string_view bytes) override { pieces.emplace_back(bytes); }
  std::vector<std::string> pieces;
};

}  // namespace

std::size_t PartitionBuffer::measure() {
  if (std::exchange(measured_rows_, rows_.rows) == rows_.rows) return 0;
  const std::size_t before = std::exchange(memory_, rows_.memory());
  is_full_ = rows_.packed ? spilled_piece_bytes_ + rows_.packed->bytes >= packed_bytes_max
                          : RowGroup::is_full(rows_.rows, memory_);
  return memory_ - before;
}

void PartitionBuffer::spill(SpillFile& spill, Codec codec, RowBatch& batch) {
  if (rows_.packed && !is_full_) {
    spill_packed(spill);
  } else {
    unpack(spill, batch);
    spill_columns(spill, codec);
    if (memory_ < columns_bytes_min) start_packed();
  }
  memory_ = 0;
  measured_rows_ = rows_.rows;
  is_full_ = false;
}

void PartitionBuffer::spill_packed(SpillFile& spill) {
  if (rows_.packed->pieces.empty()) return;
  Bytes pieces;
  pieces.reserve(std::exchange(rows_.packed->bytes, 0));
  for (const std::string& piece : std::exchange(rows_.packed->pieces, {})) pieces.append(piece);
  spilled_pieces_.push_back(spill.add_block(pieces.view()));
  spilled_piece_bytes_ += pieces.size();
}

void PartitionBuffer::spill_columns(SpillFile& spill, Codec codec) {
  RowGroup rows = std::exchange(rows_, {});
  if (rows.rows == 0) return;
  MemorySink encoded;
  ParquetWriter writer(encoded, rows.fields(), codec);
  writer.write(rows);
  writer.finish();
  spilled_groups_.push_back(spill.add(encoded.pieces));
}

void PartitionBuffer::unpack(const SpillFile& spill, RowBatch& batch) {
  Bytes pieces;
  pieces.reserve(std::exchange(spilled_piece_bytes_, 0));
  for (const SpillFile::Block& block : std::exchange(spilled_pieces_, {})) spill.read(block, pieces);
  batch.unpack(pieces.view(), rows_);
}

std::vector<AddedFile> PartitionBuffer::stage(const SpillFile& spill, const PartitionOutput& output,
                                              std::uint64_t file_bytes, RowBatch& batch) {
  unpack(spill, batch);
  std::vector<AddedFile> files;
  std::vector<FileOpener> parts;
  std::uint64_t bytes = 0;
  for (const auto& blob : spilled_groups_) {
    if (bytes >= file_bytes) {
      files.push_back(stage_file(output, parts, nullptr));
      parts.clear();
      bytes = 0;
    }
    parts.emplace_back([&blob] { return ParquetFile(blob, "a scratch file"); });
    bytes += blob->size();
  }
  if (!parts.empty() || rows_.rows != 0) files.push_back(stage_file(output, parts, &rows_));
  *this = {};
  return files;
}

}  // namespace actionlog
