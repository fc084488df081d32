#include "runtime/cpu/run_groups.h"

#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"

#include <algorithm>

namespace lanewise {
namespace {

/// A shorter block would spend too much of its time being handed out.
constexpr Nanoseconds kShortestBlock = 3 * kMicrosecond;
/// Work of unknown length is cut at least this finely, however short it was last time.
constexpr uint64_t kUnsureBlocksPerThread = 4;

} // namespace

Nanoseconds runGroups(const KernelCall &call, uint64_t first, uint64_t end, SeatRange seats,
                      const Estimate &estimate) {
  require(call.reserveMemory(), CL_OUT_OF_RESOURCES);
  if (end - first == 1 || seats.count == 1 || estimate.isBrief())
    return call.timeRun(first, end);

  // Threads count for more than lanes: a vector of gathers is no faster for being full.
  const uint64_t unit =
      std::min<uint64_t>(call.groupsPerVector, divideUp(end - first, seats.count));
  const uint64_t count = divideUp(end - first, unit);
  const uint64_t leastBlocks = estimate.isSure ? 2 : kUnsureBlocksPerThread * seats.count;
  const uint64_t blocks =
      estimate.time ? std::max(*estimate.time / kShortestBlock, leastBlocks) : count;
  // A thread repays its invitation with one block. On unequal cores it takes several, so that the
  // slow ones can be relieved.
  if (topology().hasUnequalCores() && estimate.isSure)
    seats.count = std::clamp<uint64_t>(blocks / kUnsureBlocksPerThread, 2, seats.count);
  return parallelFor(
      seats, count, std::max<uint64_t>(count / blocks, 1),
      [&](uint64_t from, uint64_t to) {
        return call.timeRun(first + from * unit, std::min(first + to * unit, end));
      },
      [&] { return call.reserveMemory(); });
}

} // namespace lanewise
