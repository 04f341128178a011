#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <string_view>

namespace actionlog {

class MemberTable;

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

// One value of a parsed text. A container's descendants follow it in memory. Unlike a DOM it keeps each
// value's own bytes, so numbers stay exact and events are copied instead of rebuilt.
struct Json {
  std::string_view key;   // Unescaped. Empty unless the parent is an object.
  std::string_view raw;   // The value as it is written.
  std::string_view text;  // A string's content, unescaped; for any other scalar, `raw`.
  std::uint32_t nodes;    // This one and its descendants.
  JsonKind kind;
  bool shadowed;  // A later member has the same key. Set only by JsonParser::mark_shadowed.

  class Iterator {
   public:
    explicit Iterator(const Json* node) : node_(node) {}
    const Json& operator*() const { return *node_; }
    Iterator& operator++() {
      node_ += node_->nodes;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    const Json* node_;
  };
  // The direct children.
  Iterator begin() const { return Iterator(this + 1); }
  Iterator end() const { return Iterator(this + nodes); }

  bool is(JsonKind wanted) const { return kind == wanted; }
  // If so, `text` is in the parser's memory and not in the parsed text.
  bool is_unescaped_copy() const { return is(JsonKind::string) && text.size() + 2 < raw.size(); }
  bool has_children() const { return nodes > 1; }

  // An object's last member called `name`, or null. A member whose value is null counts as missing.
  const Json* find(std::string_view name) const;
};

struct JsonError {
  enum class Kind : std::uint8_t { malformed, not_utf8, too_deep } kind;
  std::string detail;
};

// Validates JSON in full. Both stages use it, so what the collector accepts the compactor can read.
// One thread at a time may use it.
class JsonParser {
 public:
  JsonParser();
  JsonParser(JsonParser&&) noexcept;
  ~JsonParser();

  // `text` is an object or an array, followed by `padding` readable bytes. The result points into it
  // and holds until the next call.
  std::expected<const Json*, JsonError> parse(std::string_view text, std::size_t depth_max);

  // Adds PackedMembers to the last result, an object, and returns it anew. Its `raw` does not gain them.
  const Json* add_packed(std::string_view packed, const MemberTable& table);

  // Finds repeated keys in the last result.
  void mark_shadowed();

 private:
  class State;
  std::unique_ptr<State> state_;
};

// The deepest nesting that a collector can be set to accept.
constexpr std::size_t depth_limit = 512;

bool is_utf8(std::string_view text);

// Appends valid JSON without its insignificant white space.
void append_minified(std::string& out, std::string_view json);

// Any bytes as a JSON string; what is not UTF-8 becomes U+FFFD.
std::string quote_any_bytes(std::string_view bytes);

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

}  // namespace actionlog
