// Shapes of memory and of work, as plain values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace lanewise {

using Extent = std::array<uint64_t, 3>;

/// Unused dimensions have size 1 and offset 0.
struct NDRange {
  uint32_t dimensions = 1;
  Extent offset{0, 0, 0};
  Extent global{1, 1, 1};
  std::optional<Extent> local;
};

/// The memory that a kernel's argument reaches.
struct MemoryExtent {
  static constexpr uint64_t kUnknown = UINT64_MAX;

  /// Null for a null pointer, and for arguments of other kinds.
  const std::byte *start = nullptr;
  /// kUnknown for a pointer into memory that the driver did not allocate.
  uint64_t bytes = 0;
};

/// The steps between the rows and slices of a box, whose size is an Extent of bytes, rows and
/// slices.
struct Pitches {
  uint64_t row = 0;
  uint64_t slice = 0;

  /// From the box's first byte to one past its last.
  uint64_t reach(const Extent &size) const;
  /// Rows are numbered through all slices.
  uint64_t offsetOfRow(const Extent &size, uint64_t number) const {
    return number % size[1] * row + number / size[1] * slice;
  }
  bool leaveNoGaps(const Extent &size) const {
    return (size[1] == 1 || row == size[0]) && (size[2] == 1 || slice == size[0] * size[1]);
  }
  /// One long row if that is the same box, and else `size`.
  Extent merged(const Extent &size) const {
    return leaveNoGaps(size) ? Extent{size[0] * size[1] * size[2], 1, 1} : size;
  }
};

/// Where a box lies.
struct Strided {
  std::byte *start = nullptr;
  Pitches pitches;

  std::byte *row(const Extent &size, uint64_t number) const {
    return start + pitches.offsetOfRow(size, number);
  }
};

/// Whether two boxes of one size share a byte.
bool boxesOverlap(Strided a, Strided b, const Extent &size);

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

} // namespace lanewise
