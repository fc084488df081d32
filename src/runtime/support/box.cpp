#include "runtime/support/box.h"

#include "runtime/support/arithmetic.h"

#include <cstring>

namespace lanewise {

uint64_t Pitches::reach(const Extent &size) const {
  return saturatingAdd(
      saturatingAdd(saturatingMultiply(size[2] - 1, slice), saturatingMultiply(size[1] - 1, row)),
      size[0]);
}

bool boxesOverlap(Strided a, Strided b, const Extent &size) {
  if (!overlap(a.start, a.pitches.reach(size), b.start, b.pitches.reach(size)))
    return false;
  // The rows of each box ascend, so walk both lists as a merge would.
  const uint64_t rows = size[1] * size[2];
  for (uint64_t i = 0, j = 0; i < rows && j < rows;) {
    const std::byte *first = a.row(size, i);
    const std::byte *second = b.row(size, j);
    if (overlap(first, size[0], second, size[0]))
      return true;
    ++(first < second ? i : j);
  }
  return false;
}

Pattern::Pattern(const void *bytes, size_t count) : count_(count) {
  std::memcpy(bytes_.data(), bytes, count);
}

} // namespace lanewise
