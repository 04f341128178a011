#include "event/member_table.h"

namespace actionlog {
namespace {

constexpr std::size_t key_bytes_max = 1 * KiB;
constexpr std::size_t value_bytes_max = 256;
constexpr std::size_t values_a_key_max = 256;
// The rest is kept for the keys of later files.
constexpr std::size_t size_with_values_max = MemberTable::size_max * 3 / 4;

}  // namespace

MemberTable::Key* MemberTable::find_or_add(std::string_view key) {
  if (const auto found = by_name_.find(key); found != by_name_.end()) return found->second;
  if (members_.size() == size_max || key.size() > key_bytes_max || !is_utf8(key)) return nullptr;
  Key& added = keys_.emplace_back(members_.size());
  members_.push_back({.key = keep(key), .nodes = 1, .kind = JsonKind::null});
  return by_name_[members_.back().key] = &added;
}

std::uint32_t MemberTable::add_value(Key& key, JsonKind kind, std::string_view text) {
  if (key.values.size() == values_a_key_max) key.has_few_values = false;
  if (!key.has_few_values || members_.size() >= size_with_values_max || text.size() > value_bytes_max ||
      !is_utf8(text))
    return none;
  text = keep(text);
  members_.push_back({members_[key.number].key, kind == JsonKind::string ? "" : text, text, 1, kind});
  return key.values[text] = members_.size() - 1;
}

}  // namespace actionlog
