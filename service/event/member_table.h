#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <vector>

#include "base/text_hash.h"
#include "event/json.h"

namespace actionlog {

// Numbers the keys of an import's tables, and the members that come again and again: most columns hold few
// different values. It is bounded, and what finds no room simply has no number.
class MemberTable {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;
  static constexpr std::size_t size_max = 128 * 128;

  struct Key {
    std::uint32_t number;
    bool has_few_values = true;
    boost::unordered_flat_map<std::string_view, std::uint32_t, TextHash, SameText> values;
  };

  // Null if it can have no number. It lives as long as the table.
  Key* find_or_add(std::string_view key);

  // That of the member with this key and scalar value, or none.
  [[gnu::always_inline]] std::uint32_t number_of(Key& key, JsonKind kind, std::string_view text) {
    if (!key.has_few_values) return none;
    const auto found = key.values.find(text);
    if (found == key.values.end()) [[unlikely]]
      return add_value(key, kind, text);
    return members_[found->second].is(kind) ? found->second : none;
  }

  // A key alone is a member of kind null. A string has no `raw`.
  const Json& operator[](std::size_t number) const { return members_[number]; }

 private:
  std::uint32_t add_value(Key& key, JsonKind kind, std::string_view text);
  std::string_view keep(std::string_view text) { return texts_.emplace_back(text).view(); }

  std::vector<Json> members_;
  std::deque<Bytes> texts_;
  std::deque<Key> keys_;
  boost::unordered_flat_map<std::string_view, Key*, TextHash, SameText> by_name_;
};

}  // namespace actionlog
