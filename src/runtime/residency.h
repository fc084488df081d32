// Which memories hold the current bytes of a buffer or image, in a context where some device has
// memory of its own. Sub-buffers may be written on different devices at once, and one box mapped
// while another is copied to, so this is kept for each run of bytes.
#pragma once

#include "runtime/backend.h"

#include <map>
#include <mutex>

namespace lanewise {

enum class Use : uint8_t {
  Read,
  /// Every byte is replaced, so the old ones need not travel.
  Overwrite,
  Update,
};

/// A null SeparateMemory stands for the host's memory.
class Residency {
public:
  /// The contents start on the host if `isDefined`, and else nowhere.
  Residency(std::span<std::byte> host, bool isDefined);
  Residency(const Residency &) = delete;
  Residency &operator=(const Residency &) = delete;
  ~Residency();

  /// Of the copy in `memory`, which the first call allocates.
  std::byte *address(SeparateMemory *memory);
  /// Whether acquire() would have nothing to transfer for a read.
  bool isCurrent(SeparateMemory *memory, uint64_t begin, uint64_t end);
  /// Brings what `use` needs to `memory`. Unless that is a read, other copies go out of date.
  void acquire(SeparateMemory *memory, uint64_t begin, uint64_t end, Use use);

private:
  /// A bit for each copy that is current. None for bytes that have never been written.
  using Holders = uint64_t;
  using Runs = std::map<uint64_t, Holders>;

  struct Copy {
    SeparateMemory *memory;
    std::byte *start;
  };

  size_t numberOf(SeparateMemory *memory);
  Runs::iterator splitAt(uint64_t offset);
  void bring(size_t number, Runs::iterator run);

  uint64_t bytes_;
  /// Held through transfers, so that a second reader waits for the first's.
  std::mutex mutex_;
  /// The host's comes first.
  std::vector<Copy> copies_;
  /// By their starts. A last one marks the end.
  Runs runs_;
};

} // namespace lanewise
