#include "rewrite/buckets.h"

#include <ranges>

namespace actionlog {
namespace {

// Small enough to stay in cache until it is packed.
constexpr std::size_t block_bytes = 256 * KiB;

void for_each_text(std::string_view block, const std::function<void(std::string_view)>& visit) {
  while (!block.empty()) {
    const auto size = load<std::uint32_t>(block.data());
    visit(block.substr(sizeof size, size));
    block.remove_prefix(sizeof size + size);
  }
}

}  // namespace

void Buckets::add(std::int64_t bucket, std::initializer_list<std::string_view> pieces) {
  std::uint32_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  Bucket& into = buckets_[bucket];
  memory_ -= into.recent.capacity();
  into.recent.append(bytes_of(size));
  for (const std::string_view piece : pieces) into.recent.append(piece);
  memory_ += into.recent.capacity();
  ++into.count;
  if (into.recent.size() >= block_bytes) spill(into);
  if (memory_ <= memory_max_) return;
  for (Bucket& other : std::views::values(buckets_)) {
    spill(other);
    other.recent = {};
  }
  memory_ = 0;
}

void Buckets::spill(Bucket& bucket) {
  if (bucket.recent.empty()) return;
  bucket.blocks.push_back(file_.add_block(bucket.recent.view()));
  bucket.recent.clear();
}

std::vector<std::int64_t> Buckets::numbers() const {
  return std::ranges::to<std::vector>(std::views::keys(buckets_));
}

std::size_t Buckets::count(std::int64_t bucket) const {
  const auto found = buckets_.find(bucket);
  return found == buckets_.end() ? 0 : found->second.count;
}

void Buckets::for_each(std::int64_t bucket, const std::function<void(std::string_view)>& visit) const {
  const auto found = buckets_.find(bucket);
  if (found == buckets_.end()) return;
  Bytes texts;
  for (const SpillFile::Block& block : found->second.blocks) {
    texts.clear();
    file_.read(block, texts);
    for_each_text(texts.view(), visit);
  }
  for_each_text(found->second.recent.view(), visit);
}

}  // namespace actionlog
