#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_hash.h"

namespace actionlog {

// Numbers a plan's texts in the order they are added. Every key of every event is looked up in one, so a text
// of up to 16 bytes is hashed and compared as two words.
class KeyIndex {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  // The number of `key`, new or not.
  std::uint32_t add(std::string_view key);

  [[gnu::always_inline]] std::uint32_t find(std::string_view key) const {
    const TextEnds ends(key);
    for (std::size_t at = hash(ends);; ++at) {
      const Slot& slot = slots_[at & mask_];
      if (slot.number == none) return none;
      if (slot.ends == ends && slot.size == key.size() && (key.size() <= 16 || keys_[slot.number] == key))
        return slot.number;
    }
  }
  bool contains(std::string_view key) const { return find(key) != none; }
  const std::vector<std::string>& keys() const { return keys_; }

 private:
  static std::size_t hash(TextEnds ends) {
    const std::uint64_t mixed = ends.head + std::rotl(ends.tail, 29);
    return (mixed ^ mixed >> 32U) * 0x9E3779B97F4A7C15 >> 40U;
  }
  struct Slot {
    TextEnds ends;
    std::uint32_t size = 0;
    std::uint32_t number = none;
  };

  void place(std::uint32_t number);

  std::vector<Slot> slots_{1};
  std::size_t mask_ = 0;
  std::vector<std::string> keys_;
};

}  // namespace actionlog
