#include "runtime/cpu/waiting_groups.h"

#include "runtime/support/error.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>
#include <memory>

#include <sched.h>

namespace lanewise {
namespace {

/// Longer than the pool's idle workers take to arrive.
constexpr Nanoseconds kStallBeforeRecruiting = kMillisecond;
/// Each work-item of a group may report the same stall.
constexpr Nanoseconds kLeastTimeBetweenYields = 2 * kMicrosecond;

/// The threads that work on one launch.
class Crew : public std::enable_shared_from_this<Crew> {
public:
  Crew(const KernelCall &call, uint64_t groups, uint32_t size)
      : call_(call), groups_(groups), size_(size) {}

  void work();
  void noteStall(Nanoseconds time);
  /// Waits for the recruits.
  Nanoseconds finish() {
    awaitZero(recruits_);
    return busy_;
  }

private:
  KernelCall call_;
  uint64_t groups_;
  uint32_t size_;
  std::atomic<uint32_t> members_ = 0;
  /// Threads of its own that have not ended, and those of them that have yet to run.
  std::atomic<int32_t> recruits_ = 0;
  std::atomic<uint32_t> starting_ = 0;
  std::atomic<Nanoseconds> firstStall_ = 0;
  std::atomic<Nanoseconds> busy_ = 0;
  alignas(64) std::atomic<uint64_t> next_ = 0;
};

thread_local Crew *currentCrew = nullptr;

void Crew::work() {
  if (!call_.reserveMemory() || members_++ >= size_)
    return;
  const Nanoseconds start = now();
  currentCrew = this;
  for (uint64_t group = next_++; group < groups_; group = next_++)
    call_.run(group, group + 1);
  currentCrew = nullptr;
  busy_ += now() - start;
}

void Crew::noteStall(Nanoseconds time) {
  if (members_ >= size_ || next_ >= groups_)
    return;
  Nanoseconds since = 0;
  if (firstStall_.compare_exchange_strong(since, time) || time < since + kStallBeforeRecruiting ||
      !firstStall_.compare_exchange_strong(since, time))
    return;
  for (uint32_t count = members_ + starting_; count < size_; ++count) {
    ++starting_;
    ++recruits_;
    const auto join = [crew = shared_from_this()] {
      --crew->starting_;
      crew->work();
      countDown(crew->recruits_);
    };
    bool isStarted = false;
    guarded([&] { isStarted = startThread("lanewise-crew", join); });
    if (!isStarted) {
      --starting_;
      countDown(recruits_);
      return;
    }
  }
}

/// Holds threads back until it is known that every one of them can run.
struct Grid {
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

Nanoseconds runGroupsInOrder(const KernelCall &call, uint64_t groups, SeatRange seats) {
  require(call.reserveMemory(), CL_OUT_OF_RESOURCES);
  const auto size = static_cast<uint32_t>(std::min<uint64_t>(groups, seats.count));
  const auto crew = std::make_shared<Crew>(call, groups, size);
  parallelFor(seats, size, 1, [&](uint64_t, uint64_t) {
    crew->work();
    return 0;
  });
  return crew->finish();
}

Nanoseconds runGroupsTogether(const KernelCall &call, uint64_t groups) {
  require(call.reserveMemory(), CL_OUT_OF_RESOURCES);
  const auto grid = std::make_shared<Grid>();
  for (uint64_t group = 1; group < groups && !grid->hasFailed; ++group) {
    ++grid->unprepared;
    ++grid->unfinished;
    if (!startThread("lanewise-grid", [grid, call, group] { grid->work(call, group); })) {
      grid->hasFailed = true;
      --grid->unprepared;
      --grid->unfinished;
    }
  }
  awaitZero(grid->unprepared);
  grid->verdict = grid->hasFailed ? Grid::Cancelled : Grid::Go;
  wakeSleepers(grid->verdict);
  const Nanoseconds busy = grid->hasFailed ? 0 : call.timeRun(0, 1);
  awaitZero(grid->unfinished);
  require(!grid->hasFailed, CL_OUT_OF_RESOURCES);
  return busy * groups;
}

void onStall() {
  thread_local Nanoseconds lastYield = 0;
  const Nanoseconds time = now();
  if (time < lastYield + kLeastTimeBetweenYields)
    return;
  if (currentCrew)
    currentCrew->noteStall(time);
  // With more threads than cores, the group that this one waits for may need this very core.
  sched_yield();
  lastYield = now();
}

} // namespace lanewise
