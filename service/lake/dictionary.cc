#include "lake/dictionary.h"

#include <array>

namespace actionlog {
namespace {

std::uint64_t hash_word(std::uint64_t word) {
  return mix(mix(word ^ hash_seed, 0x9E3779B97F4A7C15), 0xD6E8FEB86659FD93);
}

std::uint16_t tag_of(std::uint64_t hash) { return hash >> 48U; }

}  // namespace

// The value's slot, or the free one where it belongs.
Dictionary::Slot& Dictionary::find(std::uint64_t hash, const auto& is_value) {
  for (std::size_t at = hash;; ++at) {
    Slot& slot = slots_[at & mask_];
    if (!slot.used() || (slot.tag == tag_of(hash) && is_value(slot))) return slot;
  }
}

// In passes, so that the cache misses of a large dictionary overlap.
template <bool is_text>
void Dictionary::number(std::span<const Value> values, std::uint16_t* indexes) {
  std::array<std::uint64_t, batch_max> hashes;
  for (std::size_t i = 0; i < values.size(); ++i) {
    hashes[i] = is_text ? hash_text(values[i].text()) : hash_word(values[i].word);
    __builtin_prefetch(&slots_[hashes[i] & mask_]);
  }
  if (size_ > 64) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const char* entry = page_.data() + slots_[hashes[i] & mask_].start;
      __builtin_prefetch(entry);
      if (is_text) __builtin_prefetch(entry + 3 + values[i].size);
    }
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value& value = values[i];
    Slot& slot = find(hashes[i], [&](const Slot& found) {
      return is_text ? same_text(value.text(), text_at(found.start))
                     : load<std::uint64_t>(page_.data() + found.start) == value.word;
    });
    indexes[i] = slot.used() ? slot.number - 1
                             : add(slot, hashes[i], is_text ? value.text() : bytes_of(value.word), is_text);
  }
}

void Dictionary::number_texts(std::span<const Value> values, std::uint16_t* indexes) {
  // Many columns hold one value throughout, and comparing is cheaper than hashing.
  if (size_ == 1 && std::ranges::all_of(values, [only = text(0)](const Value& value) {
        return same_text(only, value.text());
      })) {
    std::fill_n(indexes, values.size(), 0);
  } else {
    number<true>(values, indexes);
  }
}

void Dictionary::number_words(std::span<const Value> values, std::uint16_t* indexes) {
  number<false>(values, indexes);
}

void Dictionary::reserve(std::size_t entries, std::size_t page_bytes) {
  slots_.assign(std::bit_ceil(std::clamp<std::size_t>(entries * 3, 8, 65536)), {});
  mask_ = slots_.size() - 1;
  page_.reserve(page_bytes);
}

std::uint16_t Dictionary::add(Slot& slot, std::uint64_t hash, std::string_view bytes, bool is_text) {
  slot = {static_cast<std::uint32_t>(page_.size()), static_cast<std::uint16_t>(++size_), tag_of(hash)};
  if (is_text) {
    starts_.push_back(slot.start);
    page_.append(bytes_of(static_cast<std::uint32_t>(bytes.size())));
  }
  page_.append(bytes);
  // A small table is kept sparse: each collision there is a wrong guess for the processor.
  if (size_ * (mask_ < 511 ? 6 : 2) > mask_) grow(is_text);
  return size_ - 1;
}

void Dictionary::grow(bool is_text) {
  slots_.assign(slots_.size() * (slots_.size() < 1024 ? 4 : 2), {});
  mask_ = slots_.size() - 1;
  for (std::uint32_t index = 0; index < size_; ++index) {
    const std::uint64_t hash = is_text ? hash_text(text(index)) : hash_word(word(index));
    find(hash, [](const Slot&) { return false; }) = {is_text ? starts_[index] : 8 * index,
                                                     static_cast<std::uint16_t>(index + 1), tag_of(hash)};
  }
}

}  // namespace actionlog
