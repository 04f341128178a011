#include "event/key_index.h"

namespace actionlog {

std::uint32_t KeyIndex::add(std::string_view key) {
  if (const std::uint32_t known = find(key); known != none) return known;
  const auto number = static_cast<std::uint32_t>(keys_.size());
  keys_.emplace_back(key);
  if (keys_.size() * 2 > slots_.size()) {
    slots_.assign(std::bit_ceil(keys_.size() * 2), {});
    mask_ = slots_.size() - 1;
    for (std::uint32_t earlier = 0; earlier < number; ++earlier) place(earlier);
  }
  place(number);
  return number;
}

void KeyIndex::place(std::uint32_t number) {
  const TextEnds ends(keys_[number]);
  std::size_t at = hash(ends);
  while (slots_[at & mask_].number != none) ++at;
  slots_[at & mask_] = {ends, static_cast<std::uint32_t>(keys_[number].size()), number};
}

}  // namespace actionlog
