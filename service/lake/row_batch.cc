#include "lake/row_batch.h"

namespace actionlog {
namespace {

void drop_row(auto& entries, std::uint32_t row) {
  while (!entries.empty() && entries.back().row == row) entries.pop_back();
}

}  // namespace

void RowBatch::change_aim(const std::deque<Field>& fields, RowGroup& rows) {
  flush();
  fields_ = &fields;
  rows_ = &rows;
  row_ = rows.rows;
  make_slots();
  if (!rows.packed) return;
  // A quiet partition's fields have left the cache, and packing reads their types.
  for (const Field& field : fields) __builtin_prefetch(&field.type);
}

void RowBatch::make_slots() { slots_.resize(std::max(slots_.size(), fields_->size())); }

std::string_view RowBatch::keep(std::string_view text) {
  auto* copy = static_cast<char*>(kept_.allocate(text.size() + 1, 1));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

void RowBatch::discard_row() {
  for (Slot& slot : std::span(slots_).first(fields_->size())) {
    drop_row(slot.values, row_);
    drop_row(slot.lists, row_);
  }
}

// An action's columns have left the cache since its last turn. In passes, so that the misses overlap.
void RowBatch::fill_columns() {
  filled_.clear();
  for (std::size_t index = 0, count = fields_->size(); index < count; ++index) {
    if (slots_[index].empty()) continue;
    ColumnBuffer& column = rows_->column(index, *fields_);
    filled_.emplace_back(&slots_[index], &column);
    for (std::size_t at = 0; at < sizeof column + 63; at += 64)
      __builtin_prefetch(bytes_of(column).data() + at);
  }
  for (const auto& [slot, column] : filled_) column->prefetch();
  for (const auto& [slot, column] : filled_) {
    column->add_lists(slot->lists);
    column->add(slot->values);
    slot->clear();
  }
}

void RowBatch::hand_over() {
  if (rows_->packed) {
    pack(*rows_->packed);
  } else {
    fill_columns();
  }
  rows_->rows = row_;
  kept_.release();
}

void RowBatch::flush() {
  if (rows_ != nullptr) hand_over();
  rows_ = nullptr;
}

}  // namespace actionlog
