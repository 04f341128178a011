#pragma once

#include <memory_resource>

#include "lake/column_buffer.h"

namespace actionlog {

// A few rows, gathered a row at a time and handed to their columns a column at a time: each dictionary
// is then in cache, and its branches are predictable. One thread at a time may use it.
class RowBatch {
 public:
  // The next rows are for `rows`, whose slots `fields` names. Flushes any that were for another.
  void aim(const std::deque<Field>& fields, RowGroup& rows) {
    if (&rows != rows_) [[unlikely]]
      change_aim(fields, rows);
  }
  // Call it after the fields have grown.
  void make_slots();

  // Gives the current row a text or a word, or a list whose values are put next. A text must stay until
  // the flush.
  [[gnu::always_inline]] void put(std::size_t slot, auto value) {
    slots_[slot].values.emplace_back(value, row_);
  }
  void put_list(std::size_t slot, std::uint32_t size) { slots_[slot].lists.push_back({row_, size}); }
  // A copy that stays until the flush.
  std::string_view keep(std::string_view text);

  void end_row() {
    if (++row_ - rows_->rows == rows_max) hand_over();
  }
  void discard_row();

  // Call it before anything else uses the row group.
  void flush();

  // Moves the rows into columns, if they are packed. `earlier_pieces` are any that were taken out of them.
  void unpack(std::string_view earlier_pieces, RowGroup& rows);

 private:
  static constexpr std::uint32_t rows_max = 64;

  struct Slot {
    std::vector<Value> values;
    std::vector<ColumnBuffer::List> lists;

    bool empty() const { return values.empty() && lists.empty(); }
    void clear() {
      constexpr std::size_t kept_values_max = 4096;
      values.clear();
      lists.clear();
      if (values.capacity() > kept_values_max) values.shrink_to_fit();
    }
  };

  void change_aim(const std::deque<Field>& fields, RowGroup& rows);
  void hand_over();
  void fill_columns();
  void pack(PackedRows& into);
  // Returns where the piece ends.
  const char* take_piece(const char* at);

  std::vector<Slot> slots_;
  std::vector<std::pair<Slot*, ColumnBuffer*>> filled_;
  std::uint32_t row_ = 0;
  const std::deque<Field>* fields_ = nullptr;
  RowGroup* rows_ = nullptr;
  std::pmr::monotonic_buffer_resource kept_;
  Bytes piece_;
};

}  // namespace actionlog
