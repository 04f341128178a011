#include "compact/partition_buffer.h"

#include <catch2/catch_test_macros.hpp>

#include "lake/scan_lake.h"
#include "support/memory_store.h"
#include "support/seeds.h"
#include "support/string_blob.h"

namespace actionlog {
namespace {

// A partition that starts packed. Each row's id starts with its number.
struct PartitionRig : MemoryStoreRig {
  PartitionRig() { buffer.start_packed(); }

  void add(int count, std::size_t bytes) {
    batch.aim(fields, buffer.rows());
    for (; count > 0; --count) {
      ids.push_back(std::format("{:<{}}", ids.size(), bytes));
      batch.put(fixed::id, batch.keep(ids.back()));
      batch.end_row();
    }
    batch.flush();
    buffer.measure();
  }
  void spill() {
    buffer.spill(spill_file, Codec::zstd, batch);
    CHECK(buffer.memory() == 0);
  }
  // Checks that one file has all the rows in order, and returns how many row groups it has.
  int stage() {
    const std::vector<AddedFile> added =
        buffer.stage(spill_file, {*store, 0, "view", Codec::zstd}, 1 * GiB, batch);
    REQUIRE(added.size() == 1);
    const std::string path = std::format("{}/{}", staging_folder, added[0].token);
    const ParquetFile file(std::make_shared<StringBlob>(store->read(path).value()), path);
    std::vector<std::string> found;
    for (int group = 0; group < file.row_groups(); ++group) {
      for (DecodedRows rows(file, group); rows.next();) found.emplace_back(rows.text(fixed::id));
    }
    const bool is_equal = found == ids;
    CHECK(is_equal);
    return file.row_groups();
  }

  const std::deque<Field> fields{std::from_range, fixed::fields()};
  std::vector<std::string> ids;
  RowBatch batch;
  SpillFile spill_file{scratch};
  PartitionBuffer buffer;
};

}  // namespace

TEST_CASE_METHOD(PartitionRig, "a quiet partition makes one row group, however often it is spilled") {
  for (int round = 0; round < 50; ++round) {
    add(100, 20);
    spill();
  }
  SECTION("with all its rows on scratch") {}
  SECTION("with some in memory") { add(3, 20); }
  CHECK(stage() == 1);
}

TEST_CASE_METHOD(PartitionRig, "packed rows have a cap, also on scratch") {
  for (int round = 0; round < 4; ++round) {
    add(1000, 1000);
    CHECK_FALSE(buffer.is_full());
    spill();
  }
  add(1000, 1000);
  CHECK(buffer.is_full());
  spill();
  add(1, 1000);
  CHECK(buffer.rows().packed.has_value());
  CHECK(stage() == 2);
}

TEST_CASE_METHOD(PartitionRig, "a partition has columns while it is busy") {
  add(5000, 1000);
  spill();
  CHECK_FALSE(buffer.rows().packed.has_value());
  add(10, 1000);
  spill();
  CHECK(buffer.rows().packed.has_value());
  stage();
}

TEST_CASE("rows keep their order through any spills") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Dice dice(seed);
    PartitionRig rig;
    for (int round = 0; round < 12; ++round) {
      rig.add(dice.pick({1, 70, 700, 2500}), dice.pick({8, 1000}));
      if (rig.buffer.is_full() || dice.one_in(2)) rig.spill();
    }
    rig.stage();
  }
}

}  // namespace actionlog
