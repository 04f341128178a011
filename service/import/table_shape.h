#pragma once

#include "import/field_columns.h"
#include "import/row_layout.h"

namespace actionlog {

// Writes a table's rows as objects. "a.b" goes inside "a", as a plan and its privacy rules expect.
class TableShape {
 public:
  // Adds to `table` the keys of the columns that nothing looks at before the lake does.
  TableShape(std::span<const std::string> keys, const RowLayout& layout,
             const std::optional<FieldColumns>& fields, MemberTable& table);

  // The result is padded, and holds until the next call. Unless `packed` is null, the cells that can go there
  // do, and those of the FieldColumns are left out.
  std::string_view json_of(Cells cells, PackedMembers* packed);
  // What the row's keys can add to its JSON.
  std::size_t key_bytes() const { return key_bytes_; }

  // A text that only equal rows share, in whatever order their columns come.
  void append_content(Cells cells, Bytes& out) const;

 private:
  struct Node {
    std::string start;           // Its key, quoted, and a colon.
    std::vector<Node> children;  // With none, it is a column.
    std::size_t column = 0;
    MemberTable::Key* packed_key = nullptr;
    bool holds_field = false;
  };
  struct Column {
    std::size_t index;
    std::uint64_t key_hash;
  };

  void append_members(const Node& node, Cells cells, PackedMembers* packed);

  Node root_;
  std::vector<Column> sorted_;
  std::size_t key_bytes_ = 0;
  std::string json_;
};

}  // namespace actionlog
