#pragma once

#include <mutex>

#include "base/bytes.h"
#include "store/file_system.h"

namespace actionlog {

// One scratch file for what must leave memory for a while. Any thread may use it.
class SpillFile {
 public:
  struct Block {
    std::uint64_t offset;
    int stored_bytes;
    int bytes;
  };

  explicit SpillFile(const Scratch& scratch) : scratch_(scratch) {}

  std::shared_ptr<const Blob> add(std::span<const std::string> pieces);

  // The same, compressed with LZ4. read() appends to `out`.
  Block add_block(std::string_view bytes);
  void read(const Block& block, Bytes& out) const;

  // Only while no thread uses it: starts a new file, which ends the blocks. The old one goes with its last
  // blob.
  void reset() { file_.reset(); }

 private:
  std::uint64_t write(std::span<const std::string> pieces);

  const Scratch& scratch_;
  std::mutex mutex_;
  std::shared_ptr<File> file_;
};

}  // namespace actionlog
