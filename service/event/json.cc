#include "event/json.h"

#include <simdjson.h>

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "event/number.h"
#include "event/packed_members.h"

namespace actionlog {

using simdjson::error_code;

static_assert(padding >= simdjson::SIMDJSON_PADDING);

const Json* Json::find(std::string_view name) const {
  const Json* found = nullptr;
  if (!is(JsonKind::object)) return found;
  for (const Json& member : *this) {
    if (member.key == name) found = &member;
  }
  return found != nullptr && found->is(JsonKind::null) ? nullptr : found;
}

// simdjson's first stage checks the encoding and the strings, and finds every token. Walking its index
// directly is three times as fast as On-Demand, and its DOM keeps neither raw text nor large numbers.
class JsonParser::State {
 public:
  error_code parse(std::string_view text, std::size_t depth_max) {
    last_ = nodes_.get();
    SIMDJSON_TRY(index(text));
    text_ = text.data();
    has_escapes_ = text.contains('\\');
    if (has_escapes_) unescaped_.reserve(text.size());
    unescaped_end_ = unescaped_.data();
    const Token first = indexer_->structural_indexes.get();
    tokens_end_ = first + indexer_->n_structural_indexes;
    error_ = simdjson::TAPE_ERROR;
    if (text_[*first] != '{' && text_[*first] != '[') return error_;
    Json& root = *last_++;
    root.key = {};
    return read_container(root, first, depth_max) == tokens_end_ ? simdjson::SUCCESS : error_;
  }

  const Json* add_packed(std::string_view packed, const MemberTable& table) {
    make_room(PackedMembers::count_most(packed));
    last_ = PackedMembers::unpack(packed, table, last_);
    nodes_->nodes = static_cast<std::uint32_t>(nodes().size());
    return nodes_.get();
  }

  std::span<Json> nodes() { return {nodes_.get(), last_}; }

 private:
  // A place in the index, which holds the offset of each bracket, colon, comma and scalar.
  using Token = const std::uint32_t*;

  error_code index(std::string_view text) {
    if (!indexer_ || indexer_->capacity() < text.size()) [[unlikely]] {
      SIMDJSON_TRY(simdjson::get_active_implementation()->create_dom_parser_implementation(
          std::bit_ceil(std::max(text.size(), 16 * KiB)), 1, indexer_));
    }
    SIMDJSON_TRY(indexer_->stage1(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                                  simdjson::stage1_mode::regular));
    make_room(indexer_->n_structural_indexes + 1);
    return simdjson::SUCCESS;
  }

  void make_room(std::size_t more) {
    const std::span<const Json> used = nodes();
    if (used.size() + more <= node_capacity_) [[likely]]
      return;
    node_capacity_ = std::bit_ceil(used.size() + more);
    auto* larger =
        static_cast<Json*>(::operator new(node_capacity_ * sizeof(Json)));  // Untouched until used.
    last_ = std::ranges::copy(used, larger).out;
    nodes_.reset(larger);
  }

  // A scalar reaches up to the next token, less white space.
  [[gnu::always_inline]] static std::string_view scalar_at(const char* text, Token token) {
    const char* end = text + token[1];
    while (static_cast<unsigned char>(end[-1]) <= ' ' && is_json_space(end[-1])) [[unlikely]]
      --end;
    return {text + token[0], end};
  }

  [[gnu::noinline]] bool unescape(std::string_view& content) {
    if (!content.contains('\\')) return true;
    const auto* end = indexer_->parse_string(reinterpret_cast<const std::uint8_t*>(content.data()),
                                             reinterpret_cast<std::uint8_t*>(unescaped_end_), false);
    if (end == nullptr) {
      error_ = simdjson::STRING_ERROR;
      return false;
    }
    content = {unescaped_end_, reinterpret_cast<const char*>(end)};
    unescaped_end_ += content.size();
    return true;
  }

  // These return the token after the value, or null.
  [[gnu::always_inline]] Token read_value(Json& node, const char* text, Token token, std::size_t depth_left) {
    const char first = text[*token];
    if (first == '{' || first == '[') return read_container(node, token, depth_left);
    const std::string_view raw = scalar_at(text, token);
    node.raw = raw;
    node.nodes = 1;
    node.shadowed = false;
    if (first == '"') {
      node.kind = JsonKind::string;
      node.text = {raw.data() + 1, raw.size() - 2};
      return !has_escapes_ || unescape(node.text) ? token + 1 : nullptr;
    }
    node.text = raw;
    if (first <= '9') {
      // Checked as text: a number can be valid and still too large for any type.
      node.kind = JsonKind::number;
      return read_small_integer(raw) >= 0 || is_json_number(raw) ? token + 1 : nullptr;
    }
    const std::uint64_t word = load<std::uint64_t>(raw.data())
                               << (64 - 8 * std::min<std::size_t>(raw.size(), 8));
    constexpr std::uint64_t true_word = 0x65757274'00000000;
    constexpr std::uint64_t false_word = 0x65736C61'66000000;
    constexpr std::uint64_t null_word = 0x6C6C756E'00000000;
    node.kind = word == null_word ? JsonKind::null : JsonKind::boolean;
    // One test for all three: which of them comes cannot be predicted.
    return std::min({word ^ true_word, word ^ false_word, word ^ null_word}) == 0 ? token + 1 : nullptr;
  }

  Token read_container(Json& node, Token token, std::size_t depth_left) {
    const char* const text = text_;
    const Token end = tokens_end_;
    const char* const start = text + *token++;
    const bool is_object = *start == '{';
    const char close = is_object ? '}' : ']';
    node.raw = {start, 1};
    if (depth_left == 0) error_ = simdjson::DEPTH_ERROR;
    if (depth_left == 0 || token == end) return nullptr;
    for (bool has_more = text[*token] != close; has_more;) {
      std::string_view key;
      if (end - token < (is_object ? 4 : 2)) return nullptr;
      if (is_object) {
        if (text[token[0]] != '"' || text[token[1]] != ':') return nullptr;
        key = scalar_at(text, token);
        key = {key.data() + 1, key.size() - 2};
        if (has_escapes_) [[unlikely]] {
          std::string_view unescaped = key;
          if (!unescape(unescaped)) return nullptr;
          key = unescaped;
        }
        token += 2;
      }
      Json& child = *last_++;
      child.key = key;
      token = read_value(child, text, token, depth_left - 1);
      if (token == nullptr || token == end) return nullptr;
      has_more = text[*token] == ',';
      if (has_more) ++token;
    }
    if (text[*token] != close) return nullptr;
    const std::string_view raw(start, text + *token + 1);
    node.raw = raw;
    node.text = raw;
    node.nodes = static_cast<std::uint32_t>(last_ - &node);
    node.kind = is_object ? JsonKind::object : JsonKind::array;
    node.shadowed = false;
    return token + 1;
  }

  struct Release {
    void operator()(Json* nodes) const { ::operator delete(nodes); }
  };

  std::unique_ptr<simdjson::internal::dom_parser_implementation> indexer_;
  std::unique_ptr<Json, Release> nodes_;
  std::size_t node_capacity_ = 0;
  Json* last_ = nullptr;  // Just after it.
  const char* text_ = nullptr;
  Token tokens_end_ = nullptr;
  bool has_escapes_ = false;
  Bytes unescaped_;
  char* unescaped_end_ = nullptr;
  error_code error_ = simdjson::SUCCESS;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {}
JsonParser::JsonParser(JsonParser&&) noexcept = default;
JsonParser::~JsonParser() = default;

std::expected<const Json*, JsonError> JsonParser::parse(std::string_view text, std::size_t depth_max) {
  using enum JsonError::Kind;
  switch (state_->parse(text, depth_max)) {
    case simdjson::SUCCESS:
      return state_->nodes().data();
    case simdjson::UTF8_ERROR:
      return std::unexpected(JsonError{not_utf8, "it holds bytes that are not UTF-8"});
    case simdjson::DEPTH_ERROR:
      return std::unexpected(JsonError{too_deep, std::format("it nests deeper than {} levels", depth_max)});
    case simdjson::UNESCAPED_CHARS:
      return std::unexpected(JsonError{malformed, "a string holds a raw control character or line break"});
    case simdjson::STRING_ERROR:
      return std::unexpected(JsonError{malformed, "a string holds an invalid escape"});
    case simdjson::UNCLOSED_STRING:
      return std::unexpected(JsonError{malformed, "a string is not closed"});
    default:
      const auto read = state_->nodes();
      const auto place = read.empty() ? 0 : read.back().raw.data() - text.data();
      return std::unexpected(
          JsonError{malformed, std::format("it is not valid JSON near its byte {}", place)});
  }
}

const Json* JsonParser::add_packed(std::string_view packed, const MemberTable& table) {
  return state_->add_packed(packed, table);
}

void JsonParser::mark_shadowed() {
  std::vector<Json*> members;
  for (Json& node : state_->nodes()) {
    if (!node.is(JsonKind::object)) continue;
    members.clear();
    for (Json* member = &node + 1; member != &node + node.nodes; member += member->nodes) {
      members.push_back(member);
    }
    std::ranges::sort(members, {}, [](const Json* member) { return std::pair(member->key, member); });
    for (std::size_t i = 1; i < members.size(); ++i) {
      members[i - 1]->shadowed = members[i - 1]->key == members[i]->key;
    }
  }
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

void append_minified(std::string& out, std::string_view json) {
  const std::size_t start = out.size();
  out.resize(start + json.size() + padding);
  std::size_t size = 0;
  ensure(simdjson::minify(json.data(), json.size(), out.data() + start, size) == simdjson::SUCCESS,
         "minified JSON is valid");
  out.resize(start + size);
}

std::string quote_any_bytes(std::string_view bytes) {
  return nlohmann::json(bytes).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace actionlog
