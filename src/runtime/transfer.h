// Copies and fills of boxes of bytes. Large ones use all the device's threads.
#pragma once

#include "runtime/cpu/nd_range.h"
#include "runtime/cpu/thread_pool.h"

#include <cstddef>
#include <span>

namespace lanewise {

/// Where a box lies. Its size is an Extent of bytes, rows and slices.
struct Strided {
  std::byte *start = nullptr;
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;

  /// From the box's first byte to one past its last.
  uint64_t reach(const Extent &size) const;
};

/// The bytes that a fill repeats. Their number is a power of two.
class Pattern {
public:
  static constexpr size_t kMaxBytes = 128;

  Pattern(const void *bytes, size_t count);
  std::span<const std::byte> bytes() const { return {bytes_.data(), count_}; }

private:
  std::array<std::byte, kMaxBytes> bytes_{};
  size_t count_;
};

void copyBox(SeatRange seats, Strided to, Strided from, const Extent &size);
void fillBox(SeatRange seats, Strided to, const Pattern &pattern, const Extent &size);

/// Whether two boxes of one size share a byte.
bool boxesOverlap(Strided a, Strided b, const Extent &size);

} // namespace lanewise
