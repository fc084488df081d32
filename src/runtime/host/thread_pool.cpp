#include "runtime/host/thread_pool.h"

#include "runtime/host/machine.h"
#include "runtime/host/settings.h"
#include "runtime/support/clock.h"
#include "runtime/support/error.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

namespace lanewise {
namespace {

/// Waking a thread takes tens of microseconds, so an idle one first polls for this long.
constexpr Nanoseconds kSpinTime = 250 * kMicrosecond;
/// Hosts often wait straight after they enqueue. Workers leave a new command to them for this long.
constexpr Nanoseconds kHostGrace = 4 * kMicrosecond;
/// If no worker has taken a ready command after this long, a waiting host gives up its seat.
constexpr Nanoseconds kWorkerGrace = 4 * kHostGrace;
/// Only the workers of these first seats poll the backlog. If all did, they would fight for it.
constexpr uint32_t kWatchingSeats = 4;
/// A larger team's members lie on the heap, since a host thread's stack may be small.
constexpr uint32_t kMembersOnStack = 16;

/// Host threads count as seat 0.
thread_local uint32_t currentSeat = 0;
thread_local const Job *currentJob = nullptr;

struct PoolThreads {
  template <typename T> using Atomic = std::atomic<T>;

  template <typename Member> static void invite(uint32_t seat, Member &member);
  template <typename Member> static void withdraw(uint32_t seat, Member &member);
  static bool spinUntil(FunctionRef<bool()> condition) {
    return lanewise::spinUntil(kSpinTime, condition);
  }
  static void yield() { sched_yield(); }
  static constexpr auto sleepWhile = lanewise::sleepWhile;
  static constexpr auto wakeSleepers = lanewise::wakeSleepers;
};

struct JobLoop : SharedLoop<PoolThreads> {
  using SharedLoop::SharedLoop;
  const Job *job = currentJob;
};

using Invitation = JobLoop::Member;

enum WorkerState : uint8_t {
  Unstarted,
  Asleep,
  /// It polls this state, and so wakes without the system's help.
  Dozing,
  Awake,
};

struct alignas(64) Seat {
  /// Whoever swaps it out must accept or decline it.
  std::atomic<Invitation *> offer = nullptr;
  std::atomic<int32_t> worker = Unstarted;
};

constinit Backlog theBacklog;

class Pool {
public:
  Pool() : seats_(settings().threads) {
    afterFork([this] {
      for (Seat &seat : seats_) {
        seat.offer = nullptr;
        seat.worker = Unstarted;
      }
      pollers_ = 0;
      isForked_ = true;
      isFirstSeatTaken_ = false;
    });
  }

  void offer(uint32_t seat, Invitation &invitation) {
    Invitation *none = nullptr;
    if (seats_[seat].offer.compare_exchange_strong(none, &invitation))
      wake(seat);
    else
      invitation.decline();
  }

  void withdraw(uint32_t seat, Invitation &invitation) {
    Invitation *offered = &invitation;
    if (seats_[seat].offer == offered &&
        seats_[seat].offer.compare_exchange_strong(offered, nullptr))
      invitation.decline();
  }

  bool hasOffer(uint32_t seat) const { return seats_[seat].offer != nullptr; }

  Invitation *takeOffer(uint32_t seat) {
    return hasOffer(seat) ? seats_[seat].offer.exchange(nullptr) : nullptr;
  }

  void announce() {
    if (pollers_ != 0)
      return;
    for (size_t step = 1; step <= seats_.size(); ++step)
      if (wake(step % seats_.size()))
        return;
    // Where the system refuses every thread, commands run inside the host's calls.
    thread_local bool isStandingIn = false;
    if (wasRefused_ &&
        std::ranges::all_of(seats_, [](const Seat &seat) { return seat.worker == Unstarted; }) &&
        !isFirstSeatTaken_ && !std::exchange(isStandingIn, true)) {
      theBacklog.drain();
      isStandingIn = false;
    }
  }

  bool takeFirstSeat() { return !isFirstSeatTaken_.exchange(true); }

  void leaveFirstSeat() {
    isFirstSeatTaken_ = false;
    if (hasOffer(0))
      wake(0);
    if (theBacklog.ready != 0)
      announce();
  }

private:
  /// The host may have lowered its limits since the seats were counted.
  bool startWorker(uint32_t seat) {
    const auto startOn = [&](const CoreSet *cores) {
      return startThread("lanewise-worker", [this, seat] { serve(seat); }, cores);
    };
    const CoreSet *own = isForked_ ? nullptr : topology().coresOf(seat);
    return seat < affordableThreads() && ((own && startOn(own)) || startOn(nullptr));
  }

  /// Returns whether a worker that was not awake now is.
  bool wake(uint32_t seat) {
    std::atomic<int32_t> &worker = seats_[seat].worker;
    if ((seat == 0 && isFirstSeatTaken_) || worker == Awake)
      return false;
    const int32_t before = worker.exchange(Awake);
    if (before == Asleep)
      wakeSleepers(worker);
    if (before == Unstarted && !startWorker(seat)) {
      worker = Unstarted;
      wasRefused_ = true;
      return false;
    }
    return before != Awake;
  }

  bool hasWork(uint32_t seat) const { return hasOffer(seat) || theBacklog.ready != 0; }

  /// Polls for work. The stand-in gives its core back to the host as soon as nothing is running.
  bool awaitWork(uint32_t seat) {
    if (seat >= kWatchingSeats)
      return hasOffer(seat);
    ++pollers_;
    spinUntil(kSpinTime, [&] { return hasWork(seat) || (seat == 0 && theBacklog.running == 0); });
    const bool found = hasWork(seat);
    if (found)
      spinUntil(kHostGrace, [&] { return hasOffer(seat); });
    --pollers_;
    if (hasOffer(seat) && theBacklog.ready != 0)
      announce();
    return found;
  }

  void workUntilIdle(uint32_t seat) {
    do {
      if (Invitation *invitation = takeOffer(seat))
        invitation->accept();
      else if (theBacklog.ready != 0)
        theBacklog.drain();
    } while (awaitWork(seat));
  }

  [[noreturn]] void serve(uint32_t seat) {
    currentSeat = seat;
    std::atomic<int32_t> &worker = seats_[seat].worker;
    while (true) {
      if (seat != 0) {
        workUntilIdle(seat);
      } else if (takeFirstSeat()) {
        workUntilIdle(seat);
        isFirstSeatTaken_ = false;
      }
      // Work that came before this store woke nobody, so look once more.
      worker = Dozing;
      if (hasWork(seat) && (seat != 0 || !isFirstSeatTaken_))
        worker = Awake;
      if (seat >= kWatchingSeats)
        spinUntil(kSpinTime, [&] { return worker == Awake; });
      int32_t dozing = Dozing;
      worker.compare_exchange_strong(dozing, Asleep);
      while (worker == Asleep)
        sleepWhile(worker, Asleep);
    }
  }

  std::vector<Seat> seats_;
  std::atomic<bool> wasRefused_ = false;
  /// A child may have been given other cores than those that the topology knows.
  bool isForked_ = false;
  alignas(64) std::atomic<uint32_t> pollers_ = 0;
  alignas(64) std::atomic<bool> isFirstSeatTaken_ = false;
};

Pool &pool() {
  static Pool &instance = *new Pool;
  return instance;
}

template <typename Member> void PoolThreads::invite(uint32_t seat, Member &member) {
  pool().offer(seat, member);
}

template <typename Member> void PoolThreads::withdraw(uint32_t seat, Member &member) {
  pool().withdraw(seat, member);
}

} // namespace

uint64_t parallelFor(SeatRange seats, uint64_t count, uint64_t grain, BlockFunction body,
                     FunctionRef<bool()> canHelp) {
  if (seats.count == 1 || count / grain <= 1)
    return body(0, count);
  const Team team = topology().teamOf(seats, count / grain);
  const bool isInTeam = currentSeat >= seats.first && currentSeat <= team.seatOf(team.size - 1);

  alignas(Invitation) std::byte onStack[kMembersOnStack * sizeof(Invitation)];
  std::unique_ptr<void, void (*)(void *)> onHeap(nullptr, std::free);
  if (team.size > kMembersOnStack) {
    onHeap.reset(std::aligned_alloc(alignof(Invitation), team.size * sizeof(Invitation)));
    require(onHeap != nullptr, CL_OUT_OF_HOST_MEMORY);
  }
  return JobLoop(topology(), team, isInTeam ? team.memberFrom(currentSeat) : 0,
                 static_cast<Invitation *>(onHeap ? onHeap.get() : onStack),
                 {count, grain, body, canHelp})
      .run();
}

Backlog &backlog() { return theBacklog; }

void announceBacklog() { pool().announce(); }

RunningJob::RunningJob(const Job &job) : outer_(std::exchange(currentJob, &job)) {}

RunningJob::~RunningJob() { currentJob = outer_; }

HostSeat::HostSeat() : isSeated_(pool().takeFirstSeat()) {}

HostSeat::~HostSeat() {
  if (isSeated_)
    pool().leaveFirstSeat();
}

bool HostSeat::helpUntil(FunctionRef<bool()> condition, JobFilter isWanted) const {
  if (!isSeated_)
    return condition();
  Pool &threads = pool();
  const auto hasNews = [&] { return condition() || threads.hasOffer(0); };
  while (spinUntil(theBacklog.ready != 0 ? kWorkerGrace : kSpinTime, hasNews)) {
    if (condition())
      return true;
    Invitation *invitation = threads.takeOffer(0);
    if (!invitation)
      continue;
    if (const Job *job = static_cast<JobLoop *>(invitation->loop)->job; !job || !isWanted(*job)) {
      threads.offer(0, *invitation);
      return false;
    }
    invitation->accept();
  }
  return false;
}

} // namespace lanewise
