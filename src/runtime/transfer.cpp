#include "runtime/transfer.h"

#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>

#include <emmintrin.h>

namespace lanewise {
namespace {

/// Threads share out a box in pieces of this size, a multiple of every pattern's.
constexpr uint64_t kPieceBytes = 128 << 10;
constexpr size_t kStampBytes = 1024;
/// A transfer that touches this much has left the caches when it ends, so it writes past them and
/// saves reading the lines that it overwrites. memcpy decides that by a block's size, not the
/// whole's.
constexpr uint64_t kStreamingBytes = 32 << 20;
/// Shorter rows would stream too many partial lines.
constexpr uint64_t kShortestStreamedRow = 4096;
constexpr uint64_t kLineBytes = 64;

bool isWorthStreaming(const Extent &size, uint64_t boxes) {
  return size[0] >= kShortestStreamedRow && volume(size) >= kStreamingBytes / boxes;
}

/// Writes past the caches. Byte i comes from `from[i & mask]`, which must be followed by a line's
/// worth of the right bytes.
void stream(std::byte *to, const std::byte *from, uint64_t mask, uint64_t bytes) {
  uint64_t at = std::min(-reinterpret_cast<uintptr_t>(to) % kLineBytes, bytes);
  std::memcpy(to, from, at);
  for (; at + kLineBytes <= bytes; at += kLineBytes) {
    auto *target = reinterpret_cast<__m128i *>(to + at);
    const auto *source = reinterpret_cast<const __m128i_u *>(from + (at & mask));
    for (size_t part = 0; part < kLineBytes / sizeof(__m128i); ++part)
      _mm_stream_si128(target + part, _mm_loadu_si128(source + part));
  }
  std::memcpy(to + at, from + (at & mask), bytes - at);
}

bool isDense(const Strided &box, const Extent &size) {
  return (size[1] == 1 || box.rowPitch == size[0]) &&
         (size[2] == 1 || box.slicePitch == size[0] * size[1]);
}

std::byte *rowStart(const Strided &box, const Extent &size, uint64_t row) {
  return box.start + row % size[1] * box.rowPitch + row / size[1] * box.slicePitch;
}

/// Calls `visit` with a row's number, a column and a length, for runs that together cover the box.
template <typename Visit> void forEachRun(SeatRange seats, const Extent &size, const Visit &visit) {
  const uint64_t total = volume(size);
  if (total == 0)
    return;
  parallelFor(seats, divideUp(total, kPieceBytes), 1, [&](uint64_t first, uint64_t last) {
    const uint64_t end = std::min(last * kPieceBytes, total);
    for (uint64_t at = first * kPieceBytes; at < end;) {
      const uint64_t column = at % size[0];
      const uint64_t bytes = std::min(size[0] - column, end - at);
      visit(at / size[0], column, bytes);
      at += bytes;
    }
    // Streamed stores are not ordered with those that tell other threads of the end.
    _mm_sfence();
  });
}

} // namespace

uint64_t Strided::reach(const Extent &size) const {
  return saturatingAdd(saturatingAdd(saturatingMultiply(size[2] - 1, slicePitch),
                                     saturatingMultiply(size[1] - 1, rowPitch)),
                       size[0]);
}

Pattern::Pattern(const void *bytes, size_t count) : count_(count) {
  std::memcpy(bytes_.data(), bytes, count);
}

void copyBox(SeatRange seats, Strided to, Strided from, const Extent &size) {
  const Extent shape = isDense(to, size) && isDense(from, size) ? Extent{volume(size), 1, 1} : size;
  // A host may read a buffer into the very memory that the buffer uses.
  const bool mayOverlap = overlap(to.start, to.reach(shape), from.start, from.reach(shape));
  if (mayOverlap)
    seats.count = 1;
  const bool streams = !mayOverlap && isWorthStreaming(shape, 2);
  forEachRun(seats, shape, [&](uint64_t row, uint64_t column, uint64_t bytes) {
    std::byte *target = rowStart(to, shape, row) + column;
    const std::byte *source = rowStart(from, shape, row) + column;
    if (streams)
      stream(target, source, UINT64_MAX, bytes);
    else
      std::memmove(target, source, bytes);
  });
}

void fillBox(SeatRange seats, Strided to, const Pattern &pattern, const Extent &size) {
  const std::span<const std::byte> unit = pattern.bytes();
  const bool isOneValue = std::ranges::count(unit, unit[0]) == std::ssize(unit);
  std::array<std::byte, kStampBytes> stamp{};
  std::ranges::copy(unit, stamp.begin());
  for (size_t filled = unit.size(); filled < kStampBytes; filled *= 2)
    std::memcpy(&stamp[filled], stamp.data(), filled);

  const Extent shape = isDense(to, size) ? Extent{volume(size), 1, 1} : size;
  const bool streams = isWorthStreaming(shape, 1);
  forEachRun(seats, shape, [&](uint64_t row, uint64_t column, uint64_t bytes) {
    std::byte *start = rowStart(to, shape, row) + column;
    if (streams)
      stream(start, stamp.data(), Pattern::kMaxBytes - 1, bytes);
    else if (isOneValue)
      std::memset(start, static_cast<int>(unit[0]), bytes);
    else
      for (uint64_t done = 0; done < bytes; done += kStampBytes)
        std::memcpy(start + done, stamp.data(), std::min<uint64_t>(bytes - done, kStampBytes));
  });
}

bool boxesOverlap(Strided a, Strided b, const Extent &size) {
  if (!overlap(a.start, a.reach(size), b.start, b.reach(size)))
    return false;
  // The rows of each box ascend, so walk both lists as a merge would.
  const uint64_t rows = size[1] * size[2];
  for (uint64_t i = 0, j = 0; i < rows && j < rows;) {
    const std::byte *first = rowStart(a, size, i);
    const std::byte *second = rowStart(b, size, j);
    if (overlap(first, size[0], second, size[0]))
      return true;
    ++(first < second ? i : j);
  }
  return false;
}

} // namespace lanewise
