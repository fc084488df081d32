// The threads that run commands and share out their loops.
//
// There is one seat for each thread that may work at once. Every seat has a worker, started when
// first needed. Seat 0 is meant for a host thread that waits in a blocking call, which saves waking
// one thread to start and another to finish; its worker only stands in while no host thread does.
#pragma once

#include "runtime/host/shared_loop.h"

#include <atomic>
#include <cstdint>

namespace lanewise {

class Job;

/// Calls `body`, which must not throw, on blocks that cover [0, count), with a thread for each
/// `grain` at most. Each seat starts on the same part every time, to find it in its cache, and then
/// helps the others. Another thread takes part only if `canHelp` holds on it. Returns the sum of
/// what `body` has returned.
uint64_t parallelFor(
    SeatRange seats, uint64_t count, uint64_t grain, BlockFunction body,
    FunctionRef<bool()> canHelp = [] { return true; });

/// What idle workers need to know of the scheduler.
struct Backlog {
  alignas(64) std::atomic<uint32_t> ready = 0;
  alignas(64) std::atomic<uint32_t> running = 0;
  /// Runs ready jobs until there are none.
  void (*drain)() = nullptr;
};

Backlog &backlog();
/// Sees to it that a worker looks at the backlog soon.
void announceBacklog();

/// While this lives, the calling thread's loops are known to belong to `job`.
class RunningJob {
public:
  explicit RunningJob(const Job &job);
  RunningJob(const RunningJob &) = delete;
  RunningJob &operator=(const RunningJob &) = delete;
  ~RunningJob();

private:
  const Job *outer_;
};

using JobFilter = FunctionRef<bool(const Job &)>;

/// Puts a host thread in seat 0 for as long as this lives, if that seat is free.
class HostSeat {
public:
  HostSeat();
  HostSeat(const HostSeat &) = delete;
  HostSeat &operator=(const HostSeat &) = delete;
  ~HostSeat();

  /// Helps with the loops of wanted jobs until `condition` holds. Returns false if the thread
  /// should sleep instead: it has no seat, has been idle too long, or keeps a worker from other
  /// work.
  bool helpUntil(FunctionRef<bool()> condition, JobFilter isWanted) const;

private:
  bool isSeated_;
};

} // namespace lanewise
