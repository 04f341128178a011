#include "store/spill_file.h"

#include <lz4.h>

#include "base/error.h"

namespace actionlog {
namespace {

constexpr int lz4_acceleration = 8;

class Slice final : public Blob {
 public:
  Slice(std::shared_ptr<const Blob> whole, std::uint64_t start, std::uint64_t size)
      : whole_(std::move(whole)), start_(start), size_(size) {}

  std::uint64_t size() const override { return size_; }
  void read_at(std::uint64_t offset, std::span<char> into) const override {
    whole_->read_at(start_ + offset, into);
  }

 private:
  std::shared_ptr<const Blob> whole_;
  std::uint64_t start_;
  std::uint64_t size_;
};

}  // namespace

// Returns where they start.
std::uint64_t SpillFile::write(std::span<const std::string> pieces) {
  const std::scoped_lock lock(mutex_);
  if (!file_) file_ = scratch_.file();
  const std::uint64_t start = file_->size();
  for (const std::string& piece : pieces) file_->write(piece);
  return start;
}

std::shared_ptr<const Blob> SpillFile::add(std::span<const std::string> pieces) {
  const std::uint64_t start = write(pieces);
  std::uint64_t size = 0;
  for (const std::string& piece : pieces) size += piece.size();
  return std::make_shared<Slice>(file_, start, size);
}

SpillFile::Block SpillFile::add_block(std::string_view bytes) {
  const auto size = static_cast<int>(bytes.size());
  std::string stored;
  stored.resize_and_overwrite(LZ4_compressBound(size), [&](char* out, std::size_t room) {
    return LZ4_compress_fast(bytes.data(), out, size, static_cast<int>(room), lz4_acceleration);
  });
  return {write({&stored, 1}), static_cast<int>(stored.size()), size};
}

void SpillFile::read(const Block& block, Bytes& out) const {
  Bytes stored;
  file_->read_at(block.offset, {stored.extend(block.stored_bytes), stored.size()});
  if (LZ4_decompress_safe(stored.data(), out.extend(block.bytes), block.stored_bytes, block.bytes) !=
      block.bytes)
    throw Error("a scratch file in {} is damaged", scratch_.folder);
}

}  // namespace actionlog
