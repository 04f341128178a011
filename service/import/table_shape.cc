#include "import/table_shape.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "base/json_text.h"

namespace actionlog {
namespace {

// Whole, if its dots do not part names or lead through another column.
KeyPath path_of(const std::string& key, const std::set<std::string_view>& keys) {
  const KeyPath path = split_key_path(key);
  for (std::size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
    if (keys.contains(std::string_view(key).substr(0, dot))) return {key};
  }
  constexpr std::size_t depth_max = 16;
  return std::ranges::contains(path, "") || path.size() > depth_max ? KeyPath{key} : path;
}

}  // namespace

TableShape::TableShape(std::span<const std::string> keys, const RowLayout& layout,
                       const std::optional<FieldColumns>& fields, MemberTable& table) {
  const std::set<std::string_view> all(keys.begin(), keys.end());
  std::vector<std::pair<KeyPath, std::size_t>> paths;
  for (const std::string& key : keys) paths.emplace_back(path_of(key, all), paths.size());
  std::ranges::sort(paths);
  for (const auto& [path, column] : paths) {
    Node* node = &root_;
    for (const std::string& key : path) {
      const std::string start = json_quoted(key) + ':';
      if (node->children.empty() || node->children.back().start != start) node->children.push_back({start});
      node = &node->children.back();
      key_bytes_ += start.size();
    }
    node->column = column;
    node->holds_field = fields && fields->holds_field(column);
    if (path.size() == 1 && !node->holds_field && (fields || !layout.may_read(path[0])))
      node->packed_key = table.find_or_add(path[0]);
    sorted_.push_back({column, XXH3_64bits(keys[column].data(), keys[column].size())});
  }
}

std::string_view TableShape::json_of(Cells cells, PackedMembers* packed) {
  json_.clear();
  append_members(root_, cells, packed);
  if (json_.empty()) json_ = "{}";
  json_.reserve(json_.size() + padding);
  return json_;
}

// Nothing if it has none.
void TableShape::append_members(const Node& node, Cells cells, PackedMembers* packed) {
  const std::size_t object_start = json_.size();
  for (const Node& child : node.children) {
    const Cell* cell = child.children.empty() ? &cells[child.column] : nullptr;
    if (cell != nullptr && cell->kind == JsonKind::null) continue;
    if (packed != nullptr && child.packed_key != nullptr && PackedMembers::can_hold(cell->kind, cell->text)) {
      packed->add(*child.packed_key, cell->kind, cell->text);
      continue;
    }
    if (packed != nullptr && child.holds_field) continue;
    const std::size_t member_start = json_.size();
    json_ += member_start == object_start ? '{' : ',';
    json_ += child.start;
    const std::size_t value_start = json_.size();
    if (cell == nullptr) {
      append_members(child, cells, nullptr);
    } else if (cell->kind == JsonKind::string) {
      append_quoted(json_, cell->text);
    } else {
      json_ += cell->text;
    }
    if (json_.size() == value_start) json_.resize(member_start);
  }
  if (json_.size() != object_start) json_ += '}';
}

void TableShape::append_content(Cells cells, Bytes& out) const {
  for (const auto& [index, key_hash] : sorted_) {
    const Cell& cell = cells[index];
    if (cell.written.empty() && cell.kind == JsonKind::null) continue;
    const std::uint64_t head = key_hash + cell.written.size();
    char* at = out.extend(sizeof head + cell.written.size());
    std::memcpy(at, &head, sizeof head);
    std::ranges::copy(cell.written, at + sizeof head);
  }
}

}  // namespace actionlog
