#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/text_hash.h"

namespace actionlog {

// A text or a word on its way into a column. A word is an integer, a double's bits, or 0 or 1.
struct Value {
  union {
    const char* data;
    std::uint64_t word;
  };
  std::uint32_t size;
  std::uint32_t row;

  Value() = default;
  Value(std::string_view text, std::uint32_t row) : data(text.data()), size(text.size()), row(row) {}
  Value(std::uint64_t word, std::uint32_t row) : word(word), size(0), row(row) {}
  std::string_view text() const { return {data, size}; }
};

// A column's distinct values, numbered in order of arrival, kept as a Parquet dictionary page. It holds
// either texts or 8-byte words. Arrow's own builds its page from values, and would hash each again.
class Dictionary {
 public:
  static constexpr std::size_t entries_max = 65535;
  static constexpr std::size_t batch_max = 256;  // Values in one call.

  std::size_t size() const { return size_; }
  std::string_view page() const { return page_.view(); }
  std::size_t memory() const {
    return page_.capacity() + (slots_.capacity() * sizeof(Slot)) +
           (starts_.capacity() * sizeof(std::uint32_t));
  }

  std::string_view text(std::size_t index) const { return text_at(starts_[index]); }
  std::uint64_t word(std::size_t index) const { return load<std::uint64_t>(page_.data() + (8 * index)); }

  // The start of it, which has the commonest values.
  void prefetch() const {
    __builtin_prefetch(slots_.data());
    __builtin_prefetch(page_.data());
    __builtin_prefetch(starts_.data());
  }

  // While it is empty: makes room for about `entries` in `page_bytes`.
  void reserve(std::size_t entries, std::size_t page_bytes);

  // Gives the number of each value, adding the new ones. There must be room for all.
  void number_texts(std::span<const Value> values, std::uint16_t* indexes);
  void number_words(std::span<const Value> values, std::uint16_t* indexes);

 private:
  struct Slot {
    std::uint32_t start = 0;   // In the page.
    std::uint16_t number = 0;  // The index plus one.
    std::uint16_t tag = 0;     // More bits of the hash.

    bool used() const { return number != 0; }
  };

  std::string_view text_at(std::uint32_t start) const {
    return {page_.data() + start + 4, load<std::uint32_t>(page_.data() + start)};
  }

  Slot& find(std::uint64_t hash, const auto& is_value);
  template <bool is_text>
  void number(std::span<const Value> values, std::uint16_t* indexes);
  std::uint16_t add(Slot& slot, std::uint64_t hash, std::string_view bytes, bool is_text);
  void grow(bool is_text);

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  Bytes page_;
  std::uint32_t mask_ = 7;
  std::uint32_t size_ = 0;
  std::vector<std::uint32_t> starts_;  // Of texts.
};

}  // namespace actionlog
