#include "import/row_layout.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>

#include "event/record.h"
#include "event/scan.h"

namespace actionlog {
namespace {

constexpr std::size_t path_keys_max = 6;
// A list is judged by its start.
constexpr std::size_t elements_judged_max = 100;

// Where `name` leads from an element of `list`, or from the row if there is none.
std::vector<KeyPath> places_of(const std::string& name, const KeyPath& list) {
  if (name.empty()) return {};
  KeyPath path = split_key_path(boost::erase_all_copy(name, "[]"));
  if (path.size() > list.size() && std::equal(list.begin(), list.end(), path.begin()))
    path.erase(path.begin(), path.begin() + std::ssize(list));
  if (path == KeyPath{name}) return {path};
  return {path, {name}};  // A key may hold dots itself.
}

std::vector<KeyPath> with_own_name(std::vector<KeyPath> places, Fields::Name field) {
  const KeyPath own{std::string(Fields::keys[field])};
  if (!std::ranges::contains(places, own)) places.push_back(own);
  return places;
}

// The values in an object and in the objects inside it, found in one pass over any list.
class Members {
 public:
  struct Member {
    KeyPath path;
    std::string_view value;
  };

  explicit Members(std::string_view object) { add(object, {}); }

  const std::vector<Member>& all() const { return members_; }

  // "" if none of the places has a value.
  std::string_view at(const std::vector<KeyPath>& places) const {
    for (const KeyPath& place : places) {
      const auto found = std::ranges::find_last(members_, place, &Member::path);
      if (!found.empty() && found.front().value != "null") return found.front().value;
    }
    return {};
  }

 private:
  void add(std::string_view object, const KeyPath& parent) {
    Scanner scanner(object);
    if (parent.size() == path_keys_max || !scanner.take('{')) return;
    std::string spare;
    for (bool is_first = true; scanner.has_child('}', is_first).value_or(false); is_first = false) {
      const auto key = scanner.key();
      const auto value = key.and_then([&](std::string_view) { return scanner.value(); });
      if (!value) return;
      KeyPath path = parent;
      path.emplace_back(unescape(key->substr(1, key->size() - 2), spare).value_or(""));
      add(*value, path);
      members_.push_back({std::move(path), *value});
    }
  }

  std::vector<Member> members_;
};

bool has_element_with(std::string_view list, const std::vector<KeyPath>& places) {
  Scanner scanner(list);
  scanner.take('[');
  for (std::size_t i = 0; i < elements_judged_max && scanner.has_child(']', i == 0).value_or(false); ++i) {
    const std::string_view element = scanner.value().value_or("");
    for (const KeyPath& place : places) {
      if (const std::string_view value = scan_member(element, place); !value.empty() && value != "null")
        return true;
    }
  }
  return false;
}

// With no event to tell by, only its name says what a list is for.
bool is_empty_batch(const NestedEvents& nested) {
  constexpr std::array<std::string_view, 3> usual_names{"actions", "events", "batch"};
  return trim_space(nested.list.substr(1)) == "]" && std::ranges::contains(usual_names, nested.path.back());
}

}  // namespace

RowLayout::RowLayout(const ImportOptions& options, KeyPath list) {
  for (std::size_t field = 0; field < options.fields.size(); ++field)
    mapping.places[field] = places_of(options.fields[field], list);
  mapping.places[Fields::timestamp].clear();
  time_places = places_of(std::string(options.name_of(Fields::timestamp)), list);
  action_places = with_own_name(mapping.places[Fields::action], Fields::action);
  if (mapping.places[Fields::action].empty() && options.action.empty())
    mapping.places[Fields::action] = action_places;
  if (!options.action.empty() || !list.empty())
    mapping.places[Fields::action].push_back({std::string(given_action_key)});
  mapping.batch = std::move(list);
}

bool RowLayout::may_read(std::string_view key) const {
  const auto leads_there = [&](const std::vector<KeyPath>& places) {
    return std::ranges::any_of(places, [&](const KeyPath& place) { return place.front() == key; });
  };
  // An export adds the first two, and a member steps aside to a key with underscores.
  return key == "received_at" || key == "source" || key.starts_with('_') ||
         std::ranges::contains(Fields::keys, key) || leads_there(time_places) ||
         std::ranges::any_of(mapping.places, leads_there);
}

bool is_reserved(std::string_view key, const ImportOptions& options) {
  return std::ranges::any_of(mapped_fields, [&](Fields::Name field) { return key == Fields::keys[field]; }) ||
         key == Fields::keys[Fields::write_key] || key == given_action_key ||
         (key == "received_at" && options.fields[Fields::timestamp].empty());
}

std::optional<NestedEvents> find_nested_events(std::string_view row, const ImportOptions& options,
                                               bool has_action) {
  std::vector<NestedEvents> lists;
  const Members members(row);
  for (const auto& [path, value] : members.all()) {
    if (value.starts_with('[')) lists.push_back({path, value});
  }
  if (lists.empty()) return std::nullopt;

  const RowLayout flat(options, {});
  const std::string_view action = members.at(flat.action_places);
  const std::string_view time = members.at(flat.time_places);
  has_action |= !action.empty();
  if (has_action && !time.empty()) return std::nullopt;
  // Unless a flag asks for it, an event that only lacks its time is not taken apart.
  if (!action.empty() && options.fields[Fields::timestamp].empty()) return std::nullopt;

  for (NestedEvents& nested : lists) {
    const RowLayout layout(options, nested.path);
    nested.time = time;
    if (has_element_with(nested.list, layout.action_places)) return nested;
    nested.action = action;
    if (has_action && has_element_with(nested.list, layout.time_places)) return nested;
  }
  const auto empty = std::ranges::find_if(lists, is_empty_batch);
  return empty != lists.end() ? std::optional(*empty) : std::nullopt;
}

std::optional<std::vector<std::string_view>> elements_of(std::string_view array) {
  std::vector<std::string_view> elements;
  Scanner scanner(array);
  scanner.take('[');
  while (!scanner.take(']')) {
    const auto element = scanner.value();
    if (!element || (!scanner.take(',') && !scanner.rest().starts_with(']'))) return std::nullopt;
    elements.push_back(*element);
  }
  return elements;
}

}  // namespace actionlog
