#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace actionlog {

// Differs in each process, so that clients cannot choose values that collide.
extern const std::uint64_t hash_seed;

inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

// A text's first and last eight bytes. With its size they are the whole of a text of up to 16 bytes,
// so most values are hashed and compared in registers.
struct TextEnds {
  std::uint64_t head = 0;
  std::uint64_t tail = 0;

  TextEnds() = default;
  [[gnu::always_inline]] explicit TextEnds(std::string_view text) {
    const char* at = text.data();
    const std::size_t size = text.size();
    if (size >= 8) {
      head = load<std::uint64_t>(at);
      tail = load<std::uint64_t>(at + size - 8);
    } else if (size >= 4) {
      head = load<std::uint32_t>(at);
      tail = load<std::uint32_t>(at + size - 4);
    } else if (size != 0) {
      head = load<std::uint8_t>(at) | (load<std::uint8_t>(at + size / 2) << 8U) |
             (load<std::uint8_t>(at + size - 1) << 16U);
    }
  }
  bool operator==(const TextEnds&) const = default;
};

inline bool same_text(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  const TextEnds ends_a(a);
  const TextEnds ends_b(b);
  std::uint64_t difference = (ends_a.head ^ ends_b.head) | (ends_a.tail ^ ends_b.tail);
  for (std::size_t at = 8; at + 8 < a.size(); at += 8) {
    difference |= load<std::uint64_t>(a.data() + at) ^ load<std::uint64_t>(b.data() + at);
  }
  return difference == 0;
}

inline std::uint64_t hash_text(std::string_view text) {
  const TextEnds ends(text);
  std::uint64_t hash = hash_seed + text.size();
  for (std::size_t at = 8; at + 8 < text.size(); at += 16) {
    hash = mix(hash ^ load<std::uint64_t>(text.data() + at),
               ~hash_seed ^ load<std::uint64_t>(text.data() + std::min(at + 8, text.size() - 8)));
  }
  return mix(mix(ends.head ^ hash, ends.tail ^ ~hash_seed), 0x9E3779B97F4A7C15);
}

// For Boost's tables.
struct TextHash {
  using is_transparent = void;
  using is_avalanching = std::true_type;
  std::size_t operator()(std::string_view text) const { return hash_text(text); }
};
struct SameText {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const { return same_text(a, b); }
};

}  // namespace actionlog
