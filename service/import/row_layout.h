#pragma once

#include "import/options.h"

namespace actionlog {

// An action that comes from outside a row is put into it under this key, which the mapping takes out again.
constexpr std::string_view given_action_key = "--action";

// Where rows keep an event's fields: in the row itself, or in the elements of the list at `mapping.batch`.
struct RowLayout {
  RowLayout(const ImportOptions& options, KeyPath list);

  // False for a member of a row that is plain data on its way to the lake.
  bool may_read(std::string_view key) const;

  std::vector<KeyPath> action_places;  // With our own name as the last resort.
  std::vector<KeyPath> time_places;
  // It leaves the time alone, which may have to be spelt anew.
  Mapping mapping;
};

// Of the keys that any layout may read, those whose member can be moved or removed, or can date the row.
bool is_reserved(std::string_view key, const ImportOptions& options);

// The list of events inside a row.
struct NestedEvents {
  KeyPath path;
  std::string_view list;
  // What the row says for all of them, as JSON, or "".
  std::string_view action;
  std::string_view time;
};

// A row holds its events in a list if it lacks an action or a time, and that list's objects have it.
// `has_action` is for an action that comes from outside. The row need not be valid inside its values.
std::optional<NestedEvents> find_nested_events(std::string_view row, const ImportOptions& options,
                                               bool has_action);

// Of a JSON array. Nothing if it has a fault between them.
std::optional<std::vector<std::string_view>> elements_of(std::string_view array);

}  // namespace actionlog
