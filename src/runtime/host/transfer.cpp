#include "runtime/host/transfer.h"

#include "runtime/host/thread_pool.h"
#include "runtime/support/architecture.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>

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

bool isWorthStreaming(const Extent &size, uint64_t boxes) {
  return size[0] >= kShortestStreamedRow && volume(size) >= kStreamingBytes / boxes;
}

/// Writes past the caches. Byte i comes from `from[i & mask]`, which must be followed by a line's
/// worth of the right bytes.
void stream(std::byte *to, const std::byte *from, uint64_t mask, uint64_t bytes) {
  const uint64_t head = std::min(-reinterpret_cast<uintptr_t>(to) % kStreamedLineBytes, bytes);
  const uint64_t tail = bytes - (bytes - head) % kStreamedLineBytes;
  std::memcpy(to, from, head);
  streamLines(to + head, tail - head, from, head, mask);
  std::memcpy(to + tail, from + (tail & mask), bytes - tail);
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
    orderStreamedStores();
    return 0;
  });
}

} // namespace

void copyBox(SeatRange seats, Strided to, Strided from, const Extent &size) {
  const Extent shape = from.pitches.leaveNoGaps(size) ? to.pitches.merged(size) : size;
  // A host may read a buffer into the very memory that the buffer uses.
  const bool mayOverlap =
      overlap(to.start, to.pitches.reach(shape), from.start, from.pitches.reach(shape));
  if (mayOverlap)
    seats.count = 1;
  const bool streams = !mayOverlap && isWorthStreaming(shape, 2);
  forEachRun(seats, shape, [&](uint64_t row, uint64_t column, uint64_t bytes) {
    std::byte *target = to.row(shape, row) + column;
    const std::byte *source = from.row(shape, row) + column;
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

  const Extent shape = to.pitches.merged(size);
  const bool streams = isWorthStreaming(shape, 1);
  forEachRun(seats, shape, [&](uint64_t row, uint64_t column, uint64_t bytes) {
    std::byte *start = to.row(shape, row) + column;
    if (streams)
      stream(start, stamp.data(), Pattern::kMaxBytes - 1, bytes);
    else if (isOneValue)
      std::memset(start, static_cast<int>(unit[0]), bytes);
    else
      for (uint64_t done = 0; done < bytes; done += kStampBytes)
        std::memcpy(start + done, stamp.data(), std::min<uint64_t>(bytes - done, kStampBytes));
  });
}

} // namespace lanewise
