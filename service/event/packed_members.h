#pragma once

#include "event/member_table.h"

namespace actionlog {

// Scalar members of an event that follow its JSON instead of being in it. Each is a number in a MemberTable;
// after that of a key alone come the value's kind, size and text. A table's cells reach their columns this
// way with no escaping or parsing. Only an import's scratch holds them.
class PackedMembers {
 public:
  static constexpr char mark = '\0';  // They start with it, and JSON never has it.

  static bool can_hold(JsonKind kind, std::string_view text) {
    return kind != JsonKind::object && text.size() < MemberTable::size_max;
  }

  explicit PackedMembers(MemberTable& table) : table_(table) { *bytes_.extend(1) = mark; }

  void clear() {
    bytes_.resize(1);
    text_bytes_ = 0;
  }
  // `text` is as in Json.
  [[gnu::always_inline]] void add(MemberTable::Key& key, JsonKind kind, std::string_view text) {
    text_bytes_ += text.size();
    if (const std::uint32_t number = table_.number_of(key, kind, text); number != MemberTable::none) {
      put_number(bytes_.extend(number_bytes), number);
      return;
    }
    char* at = put_number(bytes_.extend((2 * number_bytes) + 1 + text.size()), key.number);
    *at++ = static_cast<char>(kind);
    std::ranges::copy(text, put_number(at, text.size()));
  }
  // It is UTF-8 if each text is.
  std::string_view view() const { return bytes_.view(); }
  std::size_t text_bytes() const { return text_bytes_; }

  static std::size_t count_most(std::string_view packed) { return packed.size() / number_bytes; }
  // Returns the end of the nodes.
  static Json* unpack(std::string_view packed, const MemberTable& table, Json* node) {
    for (const char* at = packed.begin() + 1; at != packed.end(); ++node) {
      const Json& known = table[take_number(at)];
      *node = known;
      if (!known.is(JsonKind::null)) continue;
      const auto kind = static_cast<JsonKind>(*at++);
      const std::size_t size = take_number(at);
      node->kind = kind;
      node->raw = {at, kind == JsonKind::string ? 0 : size};
      node->text = {at, size};
      at += size;
    }
    return node;
  }

 private:
  // Two digits of base 128, so that they are ASCII.
  static constexpr std::size_t number_bytes = 2;

  static char* put_number(char* at, std::size_t number) {
    at[0] = static_cast<char>(number / 128);
    at[1] = static_cast<char>(number % 128);
    return at + number_bytes;
  }
  static std::size_t take_number(const char*& at) {
    at += number_bytes;
    return (load<std::uint8_t>(at - 2) * 128U) + load<std::uint8_t>(at - 1);
  }

  MemberTable& table_;
  Bytes bytes_;
  std::size_t text_bytes_ = 0;
};

}  // namespace actionlog
