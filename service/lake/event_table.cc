#include "lake/event_table.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "base/json_text.h"
#include "event/number.h"
#include "event/packed_members.h"
#include "event/times.h"
#include "lake/value_fit.h"

namespace actionlog {
namespace {

using Slot = std::uint16_t;

// What a key means. Only keys of the event itself mean anything but data, which a plan can keep whole.
enum class Role : std::uint8_t { data, whole, action, id, identifier, time };

struct Target {
  Slot slot;
  ColumnType type;
};

std::uint64_t word_of(Time time) { return actionlog::word_of(time.time_since_epoch().count()); }

void append_json(std::string& out, const Json& value) {
  value.raw.empty() ? append_quoted(out, value.text) : append_minified(out, value.raw);
}

}  // namespace

struct EventTable::Node {
  std::string key;
  Node* next = nullptr;   // The sibling that is likely to follow.
  Node* first = nullptr;  // The child that is likely to come first.
  std::uint64_t last_pass = 0;
  std::optional<Target> main;
  Role role = Role::data;
  std::uint32_t children = 0;
  std::vector<Target> siblings;
};

struct EventTable::Tree {
  using Key = std::pair<const Node*, std::string_view>;
  struct Hash {
    using is_avalanching = std::true_type;
    std::size_t operator()(const Key& key) const {
      return hash_text(key.second) ^ mix(std::bit_cast<std::uintptr_t>(key.first), 0x9E3779B97F4A7C15);
    }
  };

  Node* find(const Node& parent, std::string_view key) const {
    const auto found = nodes.find(Key(&parent, key));
    return found == nodes.end() ? nullptr : found->second.get();
  }

  Node& add(Node& parent, std::string_view key) {
    auto node = std::make_unique<Node>(std::string(key));
    const Key stable(&parent, node->key);
    ++parent.children;
    return *nodes.emplace(stable, std::move(node)).first->second;
  }

  void remove(Node& parent, const Node& node) {
    --parent.children;
    nodes.erase(nodes.find(Key(&parent, node.key)));
  }

  Node root;
  boost::unordered_flat_map<Key, std::unique_ptr<Node>, Hash> nodes;
  std::uint64_t passes = 0;
};

// One event on its way to a row. The quick plan handles only what the tree knows; the full plan, all.
class EventTable::Row {
 public:
  Row(EventTable& table, CatalogDraft& catalog, bool may_add_columns, RowBatch& batch)
      : table_(table),
        tree_(*table.tree_),
        catalog_(catalog),
        batch_(batch),
        may_add_columns_(may_add_columns) {}

  bool plan_quickly(const Json& event) {
    pass_ = ++tree_.passes;
    return quick_object(event, tree_.root);
  }

  // False if a column must be added first.
  bool plan_fully(const Json& event) {
    batch_.discard_row();
    timestamp_.reset();
    sent_at_.reset();
    user_id_ = device_id_ = {};
    counts_ = {};
    full_object(event, tree_.root);
    return !needs_column_;
  }

  bool is_from(const Tombstones& erased, Time received_at) const {
    return erased.covers(user_id_, device_id_, received_at);
  }

  bool finish(const EventRecord& record, LogPlace place) {
    if (!plan_escaped(fixed::id, record.id)) return false;
    if (!record.source.empty() && !plan_escaped(fixed::source, record.source)) return false;
    plan_word(fixed::received_at, word_of(record.received_at));
    // An import that dates a row by its own time has no clock to correct that time by.
    if (place.shard == LogPlace::imported && timestamp_ == record.received_at) sent_at_.reset();
    plan_word(fixed::event_time, word_of(event_time(record.received_at, timestamp_, sent_at_)));
    place.put(batch_);
    if (table_.action_ == overflow_action) extra_.append("\"action\":\"").append(record.action).append("\",");
    if (!extra_.empty()) {
      extra_.back() = '}';
      batch_.put(fixed::extra, batch_.keep(extra_.insert(0, "{")));
    }
    table_.counts_.misfits += counts_.misfits;
    table_.counts_.capped += counts_.capped;
    batch_.end_row();
    return true;
  }

 private:
  [[gnu::always_inline]] void plan_word(Slot slot, std::uint64_t word) { batch_.put(slot, word); }
  [[gnu::always_inline]] void plan_text(Slot slot, const Json& value) {
    batch_.put(slot, value.is_unescaped_copy() ? batch_.keep(value.text) : value.text);
  }

  bool plan_escaped(Slot slot, std::string_view escaped) {
    std::string spare;
    const auto text = unescape(escaped, spare);
    if (text) batch_.put(slot, spare.empty() ? *text : batch_.keep(spare));
    return text.has_value();
  }

  void plan_json(Slot slot, const Json& value) {
    std::string json;
    append_json(json, value);
    batch_.put(slot, batch_.keep(json));
  }

  bool plan_time(Slot slot, const Json& value) {
    const std::optional<Time> time = read_time(value.text);
    if (time) plan_word(slot, word_of(*time));
    return time.has_value();
  }

  bool plan_array(Target target, const Json& array) {
    if (!array_fits(array, target.type)) return false;
    if (target.type == ColumnType::json) {
      plan_json(target.slot, array);
      return true;
    }
    batch_.put_list(target.slot, array.nodes - 1);
    for (const Json& element : std::span(&array + 1, array.nodes - 1)) {
      if (target.type == ColumnType::text_list) {
        plan_text(target.slot, element);
      } else {
        plan_word(target.slot, convert_to_word(element, element_of(target.type)).value());
      }
    }
    return true;
  }

  // Plans `value` into `target` if it comes back from there as it was sent.
  [[gnu::always_inline]] bool plan_exact(Target target, const Json& value) {
    switch (value.kind) {
      case JsonKind::string:
        if (target.type != ColumnType::text) [[unlikely]]
          return target.type == ColumnType::time && plan_time(target.slot, value);
        plan_text(target.slot, value);
        return true;
      case JsonKind::boolean:
        if (target.type != ColumnType::boolean) return false;
        plan_word(target.slot, value.raw.size() == 4 ? 1 : 0);
        return true;
      case JsonKind::number:
        if (target.type == ColumnType::real) {
          const std::int32_t small = read_small_integer(value.raw);
          if (const double real = small >= 0 ? small : read_short_number(value.raw); !std::isnan(real)) {
            plan_word(target.slot, actionlog::word_of(real));
            return true;
          }
        }
        return plan_number(target, value);
      default:
        return plan_array(target, value);
    }
  }

  bool plan_number(Target target, const Json& value) {
    const Number number = read_number(value.raw);
    if (target.type == ColumnType::real && number.holder == Number::Holder::real) {
      plan_word(target.slot, actionlog::word_of(*number.real));
    } else if (target.type == ColumnType::integer && number.holder != Number::Holder::text &&
               number.integer) {
      plan_word(target.slot, actionlog::word_of(*number.integer));
    } else if (target.type == ColumnType::json && number.holder == Number::Holder::text) {
      plan_text(target.slot, value);
    } else {
      return target.type == ColumnType::time && plan_time(target.slot, value);
    }
    return true;
  }

  // A misfit also fills the main column if it converts, so that sums and joins stay right.
  void plan_converted(Target main, const Json& value) {
    ++counts_.misfits;
    if (value.is(JsonKind::array)) return;
    if (main.type == ColumnType::text) {
      plan_text(main.slot, value);
    } else if (const auto word = convert_to_word(value, main.type)) {
      plan_word(main.slot, *word);
    }
  }

  bool plan_known_sibling(const Node& node, const Json& value) {
    return std::ranges::any_of(node.siblings, [&](Target sibling) { return plan_exact(sibling, value); });
  }

  // False if the value is of no use in its role, and so belongs in `extra`.
  bool plan_role(const Node& node, const Json& value) {
    if (node.role == Role::action) return true;
    if (node.role == Role::whole) {
      if (!is_absent(value)) plan_json(node.main->slot, value);
      return true;
    }
    if (!value.is(JsonKind::string) && !value.is(JsonKind::number)) return false;
    if (node.role == Role::id) return !value.text.empty();
    if (node.role == Role::identifier) {
      plan_text(node.main->slot, value);
      if (node.main->slot == fixed::user_id) user_id_ = value.text;
      if (node.main->slot == fixed::device_id) device_id_ = value.text;
      return true;
    }
    const std::optional<Time> time = read_time(value.text);
    (node.main->slot == fixed::timestamp ? timestamp_ : sent_at_) = time;
    if (time) plan_word(node.main->slot, word_of(*time));
    return time.has_value();
  }

  static bool is_absent(const Json& value) {
    return value.is(JsonKind::null) || (value.is(JsonKind::object) && !value.has_children());
  }

  // `guess` is where the tree remembers which key came next.
  [[gnu::always_inline]] Node* follow(Node*& guess, const Node& parent, std::string_view key) {
    if (guess != nullptr) [[likely]] {
      if (same_text(guess->key, key)) [[likely]]
        return guess;
      // An optional key that was left out is no reason to change the guess.
      if (guess->next != nullptr && same_text(guess->next->key, key)) return guess->next;
    }
    Node* found = tree_.find(parent, key);
    if (found != nullptr) guess = found;
    return found;
  }

  bool quick_object(const Json& object, Node& parent) {
    Node** guess = &parent.first;
    for (const Json& value : object) {
      Node* node = follow(*guess, parent, value.key);
      if (node == nullptr) [[unlikely]] {
        if (is_absent(value)) continue;
        return false;
      }
      if (std::exchange(node->last_pass, pass_) == pass_) [[unlikely]]
        return false;  // A repeated key.
      guess = &node->next;
      if (value.is(JsonKind::null)) continue;
      if (node->role != Role::data) {
        if (!plan_role(*node, value)) return false;
      } else if (value.is(JsonKind::object)) {
        if (!quick_object(value, *node)) return false;
      } else if (!node->main) [[unlikely]] {
        return false;
      } else if (!plan_exact(*node->main, value)) [[unlikely]] {
        if (!plan_known_sibling(*node, value)) return false;
        plan_converted(*node->main, value);
      }
    }
    return true;
  }

  void full_object(const Json& object, Node& parent) {
    for (const Json& value : object) {
      if (value.shadowed || is_absent(value) || needs_column_) continue;
      const std::size_t path_size = path_.size();
      append_to_path(path_, value.key);
      if (path_.size() > path_bytes_max) {
        ++counts_.capped;
        to_extra(value);
      } else {
        Node* node = tree_.find(parent, value.key);
        if (node == nullptr) node = &add_node(parent, value.key);
        full_member(value, *node);
        // Only paths with columns stay, which bounds the tree. No guess points at a node this new.
        if (node->role == Role::data && !node->main && node->children == 0) tree_.remove(parent, *node);
      }
      path_.resize(path_size);
    }
  }

  Node& add_node(Node& parent, std::string_view key) {
    Node& node = tree_.add(parent, key);
    if (const DeclaredField* field = catalog_.catalog().declared(path_);
        field != nullptr && field->type == FieldType::json) {
      node.main = bind(ColumnType::json);
      if (node.main) node.role = Role::whole;
    }
    return node;
  }

  void full_member(const Json& value, Node& node) {
    if (node.role != Role::data) {
      if (!plan_role(node, value)) to_extra(value);
    } else if (!value.is(JsonKind::object)) {
      full_leaf(value, node);
    } else {
      const std::size_t before = extra_.size();
      append_quoted(extra_, value.key);
      extra_ += ":{";
      const std::size_t opened = extra_.size();
      full_object(value, node);
      if (extra_.size() == opened) {
        extra_.resize(before);
      } else {
        extra_.insert(extra_.size() - 1, "}");
      }
    }
  }

  void full_leaf(const Json& value, Node& node) {
    const std::optional<ColumnType> exact = exact_type(value);
    if (!node.main) {
      const Column* known = catalog_.catalog().main_of(path_);
      if (known != nullptr || exact)
        node.main = bind(known != nullptr ? known->type : main_type(value, *exact));
    }
    if (node.main && plan_exact(*node.main, value)) return;
    if (node.main) plan_converted(*node.main, value);
    if (node.main && plan_known_sibling(node, value)) return;
    if (const auto sibling = node.main && exact ? bind(*exact) : std::nullopt) {
      plan_exact(node.siblings.emplace_back(*sibling), value);
      return;
    }
    if (exact) ++counts_.capped;
    to_extra(value);
  }

  // The slot of the current path's column of `type`, unless a cap forbids it.
  std::optional<Target> bind(ColumnType type) {
    std::deque<Field>& fields = table_.fields_;
    const Column* column = catalog_.catalog().find(path_, type);
    if (column != nullptr) {
      const auto known = std::ranges::find(fields, column->name, &Field::name);
      if (known != fields.end()) return Target{static_cast<Slot>(known - fields.begin()), type};
    }
    const Catalog& catalog = catalog_.catalog();
    const bool is_capped = catalog.declared(path_) == nullptr || column != catalog.main_of(path_);
    if (is_capped && fields.size() - fixed::count >= catalog_.caps().columns_per_action) return std::nullopt;
    if (column == nullptr) {
      if (is_capped && catalog_.is_full()) return std::nullopt;
      needs_column_ = !may_add_columns_;
      if (needs_column_) return std::nullopt;
      column = &catalog_.add(path_, type);
    }
    fields.push_back({column->name, type});
    batch_.make_slots();
    table_.new_columns_.push_back(column->name);
    return Target{static_cast<Slot>(fields.size() - 1), type};
  }

  void to_extra(const Json& value) {
    append_quoted(extra_, value.key);
    extra_ += ':';
    append_json(extra_, value);
    extra_ += ',';
  }

  EventTable& table_;
  Tree& tree_;
  CatalogDraft& catalog_;
  RowBatch& batch_;
  bool may_add_columns_;
  bool needs_column_ = false;
  std::uint64_t pass_ = 0;
  std::optional<Time> timestamp_;
  std::optional<Time> sent_at_;
  std::string_view user_id_;
  std::string_view device_id_;
  std::string path_;
  std::string extra_;  // Members, each followed by a comma.
  Counts counts_;
};

EventTable::EventTable(std::string action, const std::vector<const Column*>& columns,
                       const MemberTable* member_table)
    : action_(std::move(action)),
      member_table_(member_table),
      fields_(std::from_range, fixed::fields()),
      tree_(std::make_unique<Tree>()) {
  for (const Column* column : columns) fields_.push_back({column->name, column->type});
  tree_->add(tree_->root, "action").role = Role::action;
  for (const auto& [slot, role] : {std::pair(fixed::id, Role::id),
                                   {fixed::device_id, Role::identifier},
                                   {fixed::user_id, Role::identifier},
                                   {fixed::session_id, Role::identifier},
                                   {fixed::timestamp, Role::time},
                                   {fixed::sent_at, Role::time}}) {
    Node& node = tree_->add(tree_->root, fields_[slot].name);
    node.role = role;
    node.main = {slot, fields_[slot].type};
  }
}

EventTable::~EventTable() = default;

Added EventTable::add(const EventRecord& record, LogPlace place, JsonParser& parser, CatalogDraft& catalog,
                      bool may_add_columns, const Tombstones& erased, RowBatch& batch, RowGroup& rows) {
  const std::size_t packed_at =
      member_table_ != nullptr ? record.event.find(PackedMembers::mark) : std::string_view::npos;
  auto event = parser.parse(record.event.substr(0, packed_at), depth_limit);
  if (!event || !(*event)->is(JsonKind::object)) return Added::nothing;
  if (packed_at != std::string_view::npos)
    event = parser.add_packed(record.event.substr(packed_at), *member_table_);
  batch.aim(fields_, rows);
  Row row(*this, catalog, may_add_columns, batch);
  const bool is_planned = row.plan_quickly(**event) || (parser.mark_shadowed(), row.plan_fully(**event));
  const bool is_erased = is_planned && row.is_from(erased, record.received_at);
  if (is_planned && !is_erased && row.finish(record, place)) return Added::row;
  batch.discard_row();
  return is_erased ? Added::erased : Added::nothing;
}

std::size_t EventTable::memory() const {
  constexpr std::size_t bytes_a_name = 48;
  return (tree_->nodes.size() * (sizeof(Node) + 2 * bytes_a_name)) +
         (fields_.size() * (sizeof(Field) + bytes_a_name));
}

}  // namespace actionlog
