#include "runtime/cpu/run_groups.h"

#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>
#include <memory>

namespace lanewise {
namespace {

/// A shorter block would spend too much of its time being handed out.
constexpr Nanoseconds kShortestBlock = 3 * kMicrosecond;
/// An estimate is only as good as the last launch's arguments, so this fraction of seemingly tiny
/// work is timed before one thread takes on the rest.
constexpr uint64_t kTrialFraction = 8;

Nanoseconds runAlone(const KernelCall &call, uint64_t first, uint64_t end) {
  const Nanoseconds start = now();
  require(call.run(first, end), CL_OUT_OF_RESOURCES);
  return now() - start;
}

Nanoseconds runShared(const KernelCall &call, uint64_t first, uint64_t end, SeatRange seats,
                      std::optional<Nanoseconds> estimate) {
  // Threads count for more than lanes: a vector of gathers is no faster for being full.
  const uint64_t unit =
      std::min<uint64_t>(call.groupsPerVector, divideUp(end - first, seats.count));
  const uint64_t count = divideUp(end - first, unit);
  const uint64_t blocks = estimate ? std::max<uint64_t>(*estimate / kShortestBlock, 2) : count;
  std::atomic<Nanoseconds> busy = 0;
  std::atomic<bool> hasFailed = false;
  parallelFor(seats, count, std::max<uint64_t>(count / blocks, 1), [&](uint64_t from, uint64_t to) {
    const Nanoseconds start = now();
    if (!call.run(first + from * unit, std::min(first + to * unit, end)))
      hasFailed = true;
    busy.fetch_add(now() - start, std::memory_order_relaxed);
  });
  require(!hasFailed, CL_OUT_OF_RESOURCES);
  return busy;
}

/// Holds threads back until it is known that every one of them can run.
struct Crew {
  enum Verdict : uint8_t { Pending, Go, Cancelled };

  std::atomic<int32_t> unprepared = 0;
  std::atomic<int32_t> unfinished = 0;
  std::atomic<int32_t> verdict = Pending;
  std::atomic<bool> hasFailed = false;

  void work(const KernelCall &call, uint64_t group) {
    if (!call.reserveMemory())
      hasFailed = true;
    countDown(unprepared);
    while (verdict == Pending)
      sleepWhile(verdict, Pending);
    if (verdict == Go)
      call.run(group, group + 1);
    countDown(unfinished);
  }
};

} // namespace

Nanoseconds runGroups(const KernelCall &call, uint64_t first, uint64_t end, SeatRange seats,
                      std::optional<Nanoseconds> estimate) {
  if (end - first == 1 || seats.count == 1)
    return runAlone(call, first, end);
  if (!estimate || *estimate >= kSerialTime)
    return runShared(call, first, end, seats, estimate);

  const uint64_t tried = roundUp(divideUp(end - first, kTrialFraction), call.groupsPerVector);
  if (tried >= end - first)
    return runAlone(call, first, end);
  const Nanoseconds trial = runAlone(call, first, first + tried);
  first += tried;
  const Nanoseconds rest = trial * (end - first) / tried;
  return trial + (rest < 2 * kSerialTime ? runAlone(call, first, end)
                                         : runShared(call, first, end, seats, rest));
}

Nanoseconds runGroupsTogether(const KernelCall &call, uint64_t groups) {
  require(call.reserveMemory(), CL_OUT_OF_RESOURCES);
  const auto crew = std::make_shared<Crew>();
  for (uint64_t group = 1; group < groups && !crew->hasFailed; ++group) {
    ++crew->unprepared;
    ++crew->unfinished;
    if (!startThread("lanewise-grid", [crew, call, group] { crew->work(call, group); })) {
      crew->hasFailed = true;
      --crew->unprepared;
      --crew->unfinished;
    }
  }
  awaitZero(crew->unprepared);
  crew->verdict = crew->hasFailed ? Crew::Cancelled : Crew::Go;
  wakeSleepers(crew->verdict);
  const Nanoseconds busy = crew->hasFailed ? 0 : runAlone(call, 0, 1);
  awaitZero(crew->unfinished);
  require(!crew->hasFailed, CL_OUT_OF_RESOURCES);
  return busy * groups;
}

} // namespace lanewise
