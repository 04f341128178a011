#pragma once

#include <bit>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lake/column.h"
#include "lake/dictionary.h"

namespace actionlog {

// One column of a row group in memory. Values are kept as dictionary indexes while few differ, and as
// they are from then on: a large dictionary is built at the end, when it has the cache to itself.
class ColumnBuffer {
 public:
  struct Nulls {
    std::uint32_t row;
    std::uint32_t count;
  };

  // `field` must outlive the buffer.
  explicit ColumnBuffer(const Field& field);

  struct List {
    std::uint32_t row;
    std::uint32_t size;
  };

  // Rows only rise, and those that are passed over are null. A list's values follow in add().
  void add_lists(std::span<const List> lists);
  void add(std::span<const Value> values);
  // For a list whose values come in several calls.
  void lengthen_last_list(std::uint32_t more) { list_sizes_.back() += more; }

  // Asks the processor for what add() will touch outside the buffer itself.
  void prefetch() const {
    __builtin_prefetch(&field_->type);
    if (storage_ == Storage::plain) {
      for (const std::size_t line : {0, 64, 128}) __builtin_prefetch(plain_.data() + plain_.size() + line);
      __builtin_prefetch(text_ends_.data() + text_ends_.size());
    } else {
      __builtin_prefetch(indexes_.data() + indexes_.size());
      dictionary_.prefetch();
    }
    __builtin_prefetch(nulls_.data() + nulls_.size());
  }

  // Keeps or builds a dictionary only if it pays. Call it once, before encoding.
  void choose_storage();

  const Field& field() const { return *field_; }
  std::size_t memory() const;

  // Rows from rows() on are null too.
  std::uint32_t rows() const { return rows_; }
  std::span<const Nulls> nulls() const { return nulls_; }
  std::span<const std::uint32_t> list_sizes() const { return list_sizes_; }

  const Dictionary* dictionary() const { return storage_ == Storage::dictionary ? &dictionary_ : nullptr; }
  // Dictionary indexes, or the bits of a boolean column.
  std::span<const std::uint16_t> indexes() const { return indexes_; }
  // Without a dictionary: the values, one after the other.
  std::string_view plain() const { return plain_.view(); }

  // The value at `index`, counting values and not rows.
  std::string_view text(std::size_t index) const {
    if (storage_ == Storage::dictionary) return dictionary_.text(indexes_[index]);
    return {plain_.data() + (index == 0 ? 0 : text_ends_[index - 1]), plain_.data() + text_ends_[index]};
  }
  std::uint64_t word(std::size_t index) const {
    if (storage_ == Storage::plain) return load<std::uint64_t>(plain_.data() + (8 * index));
    return storage_ == Storage::bits ? indexes_[index] : dictionary_.word(indexes_[index]);
  }

  // True for texts of one length that have little in common, as random ids and tokens do.
  bool holds_random_ids() const;

  // Walks the rows in order.
  class Cursor {
   public:
    struct Values {
      bool is_null;
      std::size_t first;
      std::size_t count;
    };
    explicit Cursor(const ColumnBuffer& column) : column_(&column) {}
    const ColumnBuffer& column() const { return *column_; }
    Values next();

   private:
    const ColumnBuffer* column_;
    std::uint32_t row_ = 0;
    std::size_t nulls_ = 0;
    std::size_t lists_ = 0;
    std::size_t values_ = 0;
  };

 private:
  enum class Storage : std::uint8_t { dictionary, plain, bits };

  void mark_present(const auto& entries);
  void add_to_dictionary(std::span<const Value> values);
  void add_plain(std::size_t count, const auto& value_at);
  void drop_dictionary();
  void try_dictionary();
  bool dictionary_pays() const;

  std::uint32_t rows_ = 0;
  Storage storage_;
  std::vector<std::uint16_t> indexes_;
  Dictionary dictionary_;
  std::size_t indexed_bytes_ = 0;  // Of the texts that the indexes stand for.
  Bytes plain_;
  std::vector<std::uint32_t> text_ends_;
  std::vector<Nulls> nulls_;
  std::vector<std::uint32_t> list_sizes_;
  const Field* field_;
};

// Rows as RowBatch packs them: larger than in columns, but with no fixed cost for each column.
struct PackedRows {
  const std::deque<Field>* fields = nullptr;  // By slot.
  std::vector<std::string> pieces;
  std::size_t bytes = 0;  // Of the pieces.
};

// Rows in memory, a buffer for each column that has a value. Columns are known by their slot: a small
// number that the owner gives each field.
struct RowGroup {
  std::vector<std::unique_ptr<ColumnBuffer>> columns;
  std::uint32_t rows = 0;
  std::optional<PackedRows> packed;  // If set, rows go here instead, and must be unpacked to be written.

  // `fields` are by slot.
  ColumnBuffer& column(std::size_t slot, const std::deque<Field>& fields) {
    if (slot >= columns.size() || !columns[slot]) [[unlikely]]
      add_column(slot, fields[slot]);
    return *columns[slot];
  }

  std::size_t memory() const;
  std::vector<Field> fields() const;
  // Large enough to be written out.
  static bool is_full(std::uint32_t rows, std::size_t memory) {
    return rows >= 500'000 || memory >= 64 * MiB;
  }

 private:
  void add_column(std::size_t slot, const Field& field);
};

inline std::uint64_t word_of(double value) { return std::bit_cast<std::uint64_t>(value); }
inline std::uint64_t word_of(std::int64_t value) { return static_cast<std::uint64_t>(value); }

}  // namespace actionlog
