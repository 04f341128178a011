#pragma once

#include "event/intake.h"
#include "import/dating.h"
#include "import/inputs.h"
#include "import/read_tally.h"
#include "import/rows.h"
#include "import/table_shape.h"
#include "rewrite/importer.h"

namespace actionlog {

// Turns rows into records, one event at a time, and hands them to the importer.
class RowIntake final : public RowSink, Intake::Observer {
 public:
  // `plan` may be null.
  RowIntake(const ImportOptions& options, const Limits& limits, const Plan* plan, Time now,
            Importer& importer, ReadTally& tally);

  // The rows that follow are this input's.
  void start(const Input& input);

  void on_columns(std::span<const std::string> names, bool has_lines) override;
  void on_cells(Cells cells, std::uint64_t line) override;
  void on_row(const Row& row) override;
  void on_long_row(const ListedRows& row, std::uint64_t line) override;
  void on_broken(std::string_view text, std::uint64_t line, const Reject& reject) override;
  void on_note(std::string_view note) override;

 private:
  void on_accepted(std::string_view) override {}
  bool keeps_reject() override { return true; }
  std::optional<Reject> on_valid(const Json& event, const Fields& fields, Edits& edits,
                                 Arrival& arrival) override;
  std::string give_id(const Json& event) override;

  void check_against_plan(const RowLayout& layout) const;
  bool add_by_columns();
  bool add_packed(std::uint64_t line);
  bool can_keep_packed(std::size_t other_bytes) const;
  std::string id_of_cells();
  bool add_if_batch(const Row& row);
  bool add_if_several(const Row& row);
  void add_batch(const ListedRows& batch, const NestedEvents& nested);
  void append_with_given(std::string_view json, std::string_view more);
  Admission admit_flat(const Row& row);
  Admission admit(std::string_view body, const Row& row, const RowLayout& layout);
  void keep(const Admission& admission, const Row& row);
  void reject(std::string_view text, const Row& row, const Reject& reject);

  const ImportOptions& options_;
  const Limits& limits_;
  const Plan* plan_;
  Time now_;
  Importer& importer_;
  ReadTally& tally_;
  Intake intake_;
  Dater dater_;
  RowLayout flat_;
  JsonParser parser_;

  std::string name_;
  std::map<std::string, std::string> folder_fields_;
  // The members that the input's folders and --action add to each row, each with a comma.
  std::string given_;
  std::optional<FieldColumns> field_columns_;
  std::optional<TableShape> shape_;
  bool is_action_given_ = false;
  bool has_lines_ = true;
  bool was_batch_ = false;

  // Of the event that is being admitted.
  Bytes body_;
  const RowLayout* layout_ = nullptr;
  std::string_view submitted_;
  Cells cells_;
  PackedMembers packed_;
  std::string_view batch_time_;
  std::string minified_;
  Bytes content_;
};

}  // namespace actionlog
