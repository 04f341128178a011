#include "rewrite/event_ids.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "lake/scan_lake.h"

namespace actionlog {
namespace {

// A UUID of version 8, the one for private schemes.
constexpr std::string_view id_form = "xxxxxxxx-xxxx-8xxx-8xxx-xxxx########";
constexpr std::string_view blank = "########";

char hex_digit(unsigned __int128 bits) { return "0123456789abcdef"[static_cast<unsigned>(bits & 15U)]; }

bool may_be_ours(std::string_view id) { return id.size() == id_form.size() && id[id_form.find('8')] == '8'; }

EventId id_of(std::string_view action, char sender_kind, std::string_view sender, std::string_view id) {
  const std::uint64_t seed = XXH3_64bits_withSeed(
      sender.data(), sender.size(), XXH3_64bits_withSeed(action.data(), action.size(), sender_kind));
  std::uint64_t number = 0;
  if (may_be_ours(id)) {
    id.remove_suffix(blank.size());
    number = load<std::uint64_t>(id.end());
  }
  const XXH128_hash_t hash = XXH3_128bits_withSeed(id.data(), id.size(), seed);
  return {hash.high64, hash.low64 ^ number};
}

}  // namespace

std::string content_id(std::string_view row) {
  const XXH128_hash_t hash = XXH3_128bits(row.data(), row.size());
  auto bits = std::bit_cast<unsigned __int128>(hash);
  std::string id(id_form);
#pragma GCC unroll 36
  for (std::size_t at = 0; at < id_form.size(); ++at) {
    if (id_form[at] == 'x') id[at] = hex_digit(std::exchange(bits, bits >> 4U));
  }
  return id;
}

bool has_blank(std::string_view id) { return may_be_ours(id) && id.ends_with(blank); }

void fill_blank(char* id_end, std::uint32_t number) {
  for (std::size_t i = 0; i < blank.size(); ++i, number >>= 4U) *--id_end = hex_digit(number);
}

EventId with_number(EventId id, std::uint32_t number) {
  std::array<char, blank.size()> digits{};
  fill_blank(digits.end(), number);
  return {id.family, id.member ^ load<std::uint64_t>(blank.data()) ^ load<std::uint64_t>(digits.data())};
}

EventId id_of(const EventIdentity& identity) {
  const bool has_device = !identity.device_id.empty();
  return id_of(identity.action, has_device ? 'd' : 'u', has_device ? identity.device_id : identity.user_id,
               identity.id);
}

EventId id_of(const EventRecord& record) {
  std::array<std::string, 3> spare;
  const std::string_view sender = record.sender.empty() ? "" : record.sender.substr(2);
  return id_of(unescape(record.action, spare[0]).value_or(""), sender.empty() ? 'u' : record.sender[0],
               unescape(sender, spare[1]).value_or(""), unescape(record.id, spare[2]).value_or(""));
}

void for_each_id(const ParquetFile& file, const std::string& action,
                 const std::function<void(EventId)>& visit) {
  const bool is_overflow = action == overflow_action;
  std::vector<int> fields{fixed::id, fixed::device_id, fixed::user_id};
  if (is_overflow) fields.push_back(fixed::extra);
  JsonParser parser;
  for (int group = 0; group < file.row_groups(); ++group) {
    for (DecodedRows rows(file, group, fields); rows.next();) {
      const Bytes extra = is_overflow ? Bytes(rows.text(fixed::extra)) : Bytes();
      const Json* object = is_overflow ? parser.parse(extra.view(), depth_limit).value_or(nullptr) : nullptr;
      const Json* own_action = object != nullptr ? object->find("action") : nullptr;
      visit(id_of(EventIdentity{own_action != nullptr ? own_action->text : action, rows.text(fixed::id),
                                rows.text(fixed::device_id), rows.text(fixed::user_id)}));
    }
  }
}

}  // namespace actionlog
