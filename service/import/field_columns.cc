#include "import/field_columns.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "import/row_layout.h"

namespace actionlog {

std::optional<FieldColumns> FieldColumns::find(std::span<const std::string> keys,
                                               const std::map<std::string, std::string>& folder_fields,
                                               const ImportOptions& options, MemberTable& table) {
  // By the key at the top of the row. A dotted column has no source, since it may lie deeper.
  std::map<std::string_view, std::optional<Source>> members;
  for (const auto& [column, key] : std::views::enumerate(keys)) {
    const std::string_view top = std::string_view(key).substr(0, key.find('.'));
    const bool is_new = !members.contains(top);
    members[top] = is_new && top == key ? std::optional(Source(column)) : std::nullopt;
  }
  for (const auto& [key, value] : folder_fields) {
    if (!members.emplace(key, Source{.given = value}).second) return std::nullopt;
  }

  FieldColumns found(options);
  std::vector<std::string_view> names;
  for (const Fields::Name field : mapped_fields) {
    Source& source = found.fields_[field];
    const std::string_view name = options.name_of(field);
    const bool is_renamed = name != Fields::keys[field];
    if (name.find_first_of(".[") != std::string_view::npos || (is_renamed && is_reserved(name, options)) ||
        std::ranges::contains(names, name))
      return std::nullopt;
    names.push_back(name);
    if (const auto member = members.extract(name)) {
      if (!member.mapped() || (field == Fields::action && !options.action.empty())) return std::nullopt;
      source = *member.mapped();
    }
    source.is_renamed = is_renamed;
    source.key = table.find_or_add(Fields::keys[field]);
    if (source.key == nullptr) return std::nullopt;
  }
  if (!options.action.empty()) found.fields_[Fields::action].given = options.action;

  for (const auto& [key, source] : members) {
    if (is_reserved(key, options)) return std::nullopt;
    if (!source || !source->given) continue;
    found.other_folders_.push_back({.given = source->given, .key = table.find_or_add(key)});
    if (found.other_folders_.back().key == nullptr) return std::nullopt;
  }
  return found;
}

bool FieldColumns::holds_field(std::size_t column) const {
  return std::ranges::contains(fields_, column, &Source::column);
}

Cell FieldColumns::Source::in(Cells cells) const {
  if (column != nowhere) return cells[column];
  return given ? Cell{JsonKind::string, *given} : Cell();
}

std::optional<Time> FieldColumns::take_time(const Cell& cell, PackedMembers& packed) const {
  try {
    const auto reading = times_.read(cell.text);
    if (!reading) return std::nullopt;
    MemberTable::Key& key = *fields_[Fields::timestamp].key;
    if (reading->is_native) {
      packed.add(key, cell.kind, cell.text);
    } else {
      packed.add(key, JsonKind::string, format_time(reading->time));
    }
    return reading->time;
  } catch (const Error&) {
    return std::nullopt;  // It comes again, with its line.
  }
}

std::optional<FieldColumns::Taken> FieldColumns::take(Cells cells, PackedMembers& packed) const {
  std::array<std::string_view, field_flags.size()> texts;
  std::optional<Time> time;
  for (const Fields::Name field : mapped_fields) {
    const Source& source = fields_[field];
    const Cell cell = source.in(cells);
    // Other formats write "" for a field that they lack.
    if (cell.kind == JsonKind::null || (source.is_renamed && cell.text.empty())) continue;
    if (cell.kind == JsonKind::boolean || !PackedMembers::can_hold(cell.kind, cell.text)) return std::nullopt;
    texts[field] = cell.text;
    if (field == Fields::timestamp) {
      time = take_time(cell, packed);
    } else if ((field != Fields::action && field != Fields::id) || cell.text.empty()) {
      packed.add(*source.key, cell.kind, cell.text);
    }
  }
  for (const Source& folder : other_folders_) {
    const Cell cell = folder.in(cells);
    if (!PackedMembers::can_hold(cell.kind, cell.text)) return std::nullopt;
    packed.add(*folder.key, cell.kind, cell.text);
  }
  if (!time) return std::nullopt;
  return Taken{{texts[Fields::action], texts[Fields::id], texts[Fields::device_id], texts[Fields::user_id]},
               *time};
}

}  // namespace actionlog
