#pragma once

#include <functional>
#include <map>

#include "store/spill_file.h"

namespace actionlog {

// Sorts any amount of texts into numbered buckets. What does not fit in memory waits in a scratch file.
class Buckets {
 public:
  Buckets(const Scratch& scratch, std::size_t memory_bytes) : file_(scratch), memory_max_(memory_bytes) {}

  // `pieces` make one text.
  void add(std::int64_t bucket, std::initializer_list<std::string_view> pieces);

  // Those that hold anything, in order.
  std::vector<std::int64_t> numbers() const;
  std::size_t count(std::int64_t bucket) const;
  // In the order they were added. Each text is padded, and holds during its visit.
  void for_each(std::int64_t bucket, const std::function<void(std::string_view)>& visit) const;

 private:
  struct Bucket {
    std::vector<SpillFile::Block> blocks;
    Bytes recent;
    std::size_t count = 0;
  };

  void spill(Bucket& bucket);

  SpillFile file_;
  std::size_t memory_max_;
  std::size_t memory_ = 0;
  std::map<std::int64_t, Bucket> buckets_;
};

}  // namespace actionlog
