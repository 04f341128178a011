#pragma once

#include <map>

#include "event/packed_members.h"
#include "event/record.h"
#include "import/cell.h"
#include "import/time_spelling.h"

namespace actionlog {

// Where a table keeps an event's fields, if each has a column or a folder to itself and nothing else is in
// their way. Most tables are so, and their rows then need none of Intake's parsing and editing.
class FieldColumns {
 public:
  // `folder_fields`, `options` and `table` must outlive its use.
  static std::optional<FieldColumns> find(std::span<const std::string> keys,
                                          const std::map<std::string, std::string>& folder_fields,
                                          const ImportOptions& options, MemberTable& table);

  bool holds_field(std::size_t column) const;

  struct Taken {
    EventIdentity identity;  // It is not checked, and its id may be "".
    Time time;
  };
  // Adds to `packed` what the lake needs of the fields, and the folders' other members. Nothing if a field's
  // cell is unusual.
  std::optional<Taken> take(Cells cells, PackedMembers& packed) const;

 private:
  static constexpr std::size_t nowhere = SIZE_MAX;

  struct Source {
    std::size_t column = nowhere;
    std::optional<std::string_view> given;  // By a folder or a flag.
    MemberTable::Key* key = nullptr;        // What it is stored under.
    bool is_renamed = false;

    Cell in(Cells cells) const;
  };

  explicit FieldColumns(const ImportOptions& options) : times_(options.time_format, options.time_zone) {}

  std::optional<Time> take_time(const Cell& cell, PackedMembers& packed) const;

  TimeReader times_;
  std::array<Source, field_flags.size()> fields_;
  std::vector<Source> other_folders_;
};

}  // namespace actionlog
