#include "compact/row_buffers.h"

#include <algorithm>

#include "event/action_name.h"
#include "lake/reject_table.h"

namespace actionlog {
namespace {

void prefetch(std::string_view bytes) {
  for (std::size_t at = 0; at < std::min(bytes.size() + 63, 2 * KiB); at += 64)
    __builtin_prefetch(bytes.data() + at);
}

}  // namespace

RowBuffers::RowBuffers(const CompactorContext& context, std::function<std::size_t()> other_bytes,
                       const MemberTable* member_table)
    : context_(context),
      other_bytes_(std::move(other_bytes)),
      member_table_(member_table),
      rules_epoch_(context.lake.state().rules_epoch),
      erased_(Tombstones::of(context.lake)),
      catalog_(context.lake.state().catalog, context.lake.caps()),
      spill_(context.scratch),
      tools_(context.workers.size()),
      misfits_(context.metrics.counter("misfits_total",
                                       "Values that did not fit the type of their path's column.")),
      capped_values_(
          context.metrics.counter("capped_values_total", "Values that a cap on columns sent to `extra`.")),
      overflowed_(context.metrics.counter("overflow_events_total",
                                          "Events that the cap on actions sent to _overflow.")),
      spills_(context.metrics.counter("compactor_spills_total",
                                      "Row groups sent to scratch for lack of memory.")),
      memory_(context.metrics.gauge("compactor_buffer_bytes", "Memory of the rows that wait for a commit.")) {
}

void RowBuffers::check_current() const {
  if (rules_epoch_ != context_.lake.state().rules_epoch)
    throw Overtaken("the plan changed, or someone was erased");
}

Change RowBuffers::begin() const {
  check_current();
  return context_.lake.begin();
}

RowBuffers::Action& RowBuffers::action_named(const std::string& name) {
  const auto [entry, is_added] = actions_.try_emplace(name, name);
  Action& action = entry->second;
  if (!is_added || name == rejects_action) return action;
  const LakeState& state = context_.lake.state();
  std::vector<const Column*> columns;
  if (const auto known = state.actions.find(name); known != state.actions.end()) {
    for (const std::size_t index : known->second.columns) columns.push_back(&state.catalog.columns()[index]);
  } else {
    action.is_new = true;
    if (name != overflow_action) ++new_actions_;
  }
  action.table = std::make_unique<EventTable>(name, columns, member_table_);
  return action;
}

RowBuffers::Action& RowBuffers::action_of(std::string_view escaped_name) {
  if (const auto found = by_escaped_name_.find(escaped_name); found != by_escaped_name_.end()) [[likely]] {
    return *found->second;
  }
  std::string spare;
  const std::string name(unescape(escaped_name, spare).value_or(""));
  if (action_name_fault(name)) return action_named(rejects_action);
  const auto& known = context_.lake.state().actions;
  const bool has_room =
      known.size() - known.count(overflow_action) + new_actions_ < context_.lake.caps().actions;
  if (!has_room && !known.contains(name) && !actions_.contains(name) &&
      !catalog_.catalog().declarations().actions.contains(name)) {
    overflowed_.Increment();
    return action_named(overflow_action);
  }
  Action& action = action_named(name);
  // Collectors spell each name one way. Other spellings are not kept, so they cannot fill memory.
  if (by_escaped_name_.size() < actions_.size()) by_escaped_name_.emplace(escaped_name, &action);
  return action;
}

void RowBuffers::add(std::span<Arriving> round) {
  check_current();
  unpacked_max_ = std::max<std::size_t>(rows_bytes() / PartitionBuffer::columns_bytes_min, 1);
  for (Arriving& arriving : round) {
    if (const Arriving* later = &arriving + std::min<std::ptrdiff_t>(12, &round.back() - &arriving);
        later->event)
      __builtin_prefetch(later->event->action.data());
    if (arriving.span == nullptr) continue;
    Action& action = arriving.event ? action_of(arriving.event->action) : action_named(rejects_action);
    if (!action.table) arriving.event.reset();
    if (action.queue.empty()) queued_.push_back(&action);
    action.queue.push_back(&arriving);
  }
  std::ranges::sort(queued_, std::greater(), [](const Action* action) { return action->queue.size(); });
  context_.workers.for_each(
      queued_.size(), [&](std::size_t index, std::size_t worker) { fill(*queued_[index], tools_[worker]); });
  add_deferred();
  for (const Arriving& arriving : round) {
    if (Span* span = arriving.span)
      ++(arriving.added == Added::erased ? span->erased : (arriving.event ? span->rows : span->rejects));
  }
  commit_names();
  relieve();
}

Added RowBuffers::add_row(Action& action, const Arriving& arriving, Tools& tools, bool may_add_columns) {
  const auto [partition, is_added] = action.hours.try_emplace(arriving.hour);
  if (is_added && ++partitions_ > unpacked_max_) partition->second.start_packed();
  RowGroup& rows = partition->second.rows();
  if (!action.table) return add_reject_row(*arriving.record, tools.parser, erased_, tools.batch, rows);
  return action.table->add(*arriving.event, {arriving.record->shard, arriving.record->offset}, tools.parser,
                           catalog_, may_add_columns, erased_, tools.batch, rows);
}

// Stops at an event that is invalid or needs a new column, and leaves the rest in the queue.
void RowBuffers::fill(Action& action, Tools& tools) {
  std::vector<Arriving*>& queue = action.queue;
  std::size_t done = 0;
  for (; done < queue.size(); ++done) {
    // Each step needs the one before it in cache.
    if (done + 6 < queue.size()) prefetch(bytes_of(*queue[done + 6]));
    if (done + 3 < queue.size()) __builtin_prefetch(queue[done + 3]->record);
    if (done + 1 < queue.size()) prefetch(queue[done + 1]->record->value);
    const Added added = add_row(action, *queue[done], tools, false);
    if (added == Added::nothing) break;
    if (added == Added::erased) queue[done]->added = added;
  }
  tools.batch.flush();
  queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(done));
  if (queue.empty()) measure(action);
}

// On one thread and in log order, so that a column's first value in the log is the one that types it.
void RowBuffers::add_deferred() {
  std::vector<std::pair<Arriving*, Action*>> deferred;
  for (Action* action : queued_) {
    for (Arriving* arriving : action->queue) deferred.emplace_back(arriving, action);
  }
  std::ranges::sort(deferred, {},
                    [](const auto& entry) { return std::pair(entry.first->clock, entry.first); });
  bool has_rejects = false;
  for (const auto& [arriving, action] : deferred) {
    arriving->added = add_row(*action, *arriving, tools_[0], true);
    if (arriving->added != Added::nothing) continue;
    arriving->event.reset();
    arriving->added = add_row(action_named(rejects_action), *arriving, tools_[0], true);
    has_rejects = true;
  }
  tools_[0].batch.flush();
  if (has_rejects) measure(action_named(rejects_action));
  for (Action* action : queued_) {
    if (!action->queue.empty()) measure(*action);
    action->queue.clear();
    if (action->queue.capacity() > 64) action->queue.shrink_to_fit();
  }
}

void RowBuffers::measure(Action& action) {
  for (auto& [hour, buffer] : action.hours) row_bytes_ += buffer.measure();
}

// Columns are committed before they are encoded, so every writer gives a path the same one.
void RowBuffers::commit_names() {
  Change change = begin();
  change.columns = catalog_.take_new();
  for (Action* action : std::exchange(queued_, {})) {
    if (!action->table) continue;
    std::vector<std::string> columns = action->table->take_new_columns();
    if (std::exchange(action->is_new, false) || !columns.empty())
      change.action_columns[action->name] = std::move(columns);
    const EventTable::Counts counts = action->table->take_counts();
    misfits_.Increment(static_cast<double>(counts.misfits));
    capped_values_.Increment(static_cast<double>(counts.capped));
  }
  new_actions_ = 0;
  if (change.columns.empty() && change.action_columns.empty()) return;
  if (const auto committed = context_.lake.commit(change); !committed)
    throw Overtaken("{}", committed.error());
}

std::vector<RowBuffers::Partition> RowBuffers::largest_first() {
  std::vector<Partition> partitions;
  for (auto& [name, action] : actions_) {
    for (auto& [hour, buffer] : action.hours) partitions.push_back({&action, hour, &buffer});
  }
  std::ranges::stable_sort(partitions, std::greater(),
                           [](const Partition& partition) { return partition.buffer->memory(); });
  return partitions;
}

bool RowBuffers::is_crowded() const {
  constexpr std::size_t partitions_max = 12'000;
  // Room for the most actions, at a usual width. Dropping their tables would make a file of every few events.
  constexpr std::size_t table_bytes_least = 128 * MiB;
  return partitions_ >= partitions_max || table_bytes() > std::max(rows_bytes() / 2, table_bytes_least);
}

std::size_t RowBuffers::table_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [name, action] : actions_) bytes += action.table ? action.table->memory() : 0;
  return bytes;
}

// Sends rows to scratch until the rest fit the budget.
void RowBuffers::relieve() {
  const std::size_t budget = rows_bytes() - std::min(table_bytes(), rows_bytes() * 3 / 4);
  // Going well under the budget makes spills rare and their row groups large.
  const std::size_t target = row_bytes_ > budget ? budget * 3 / 4 : budget;
  std::vector<PartitionBuffer*> chosen;
  for (const Partition& partition : largest_first()) {
    if (row_bytes_ <= target && !partition.buffer->is_full()) continue;
    row_bytes_ -= partition.buffer->memory();
    chosen.push_back(partition.buffer);
  }
  context_.workers.for_each(chosen.size(), [&](std::size_t index, std::size_t worker) {
    chosen[index]->spill(spill_, context_.options.codec, tools_[worker].batch);
  });
  spills_.Increment(static_cast<double>(chosen.size()));
  memory_.Set(static_cast<double>(row_bytes_));
}

void RowBuffers::stage(Change& change, std::span<const std::function<void()>> chores) {
  const std::vector<Partition> partitions = largest_first();
  std::mutex mutex;
  context_.workers.for_each(chores.size() + partitions.size(), [&](std::size_t index, std::size_t worker) {
    if (index < chores.size()) return chores[index]();
    const auto& [action, hour, buffer] = partitions[index - chores.size()];
    const std::vector<AddedFile> files =
        buffer->stage(spill_, context_.output(hour, action->name), 4 * context_.options.small_file_bytes,
                      tools_[worker].batch);
    const std::scoped_lock lock(mutex);
    if (!files.empty()) change.hours[hour].added.append_range(files);
  });

  // A table is only a cache of the lake's columns. Idle ones go, so that an action can expire.
  partitions_ = 0;
  const bool drops_all = is_crowded();
  std::erase_if(actions_, [&](const auto& entry) { return drops_all || entry.second.hours.empty(); });
  for (auto& [name, action] : actions_) action.hours.clear();
  by_escaped_name_.clear();
  spill_.reset();
  row_bytes_ = 0;
  memory_.Set(0);
}

}  // namespace actionlog
