#include "runtime/cpu/thread_pool.h"

#include "runtime/host.h"
#include "runtime/settings.h"
#include "runtime/support/clock.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>
#include <span>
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
/// A block is this fraction of what is left of its share, so that blocks shrink towards the end.
constexpr uint64_t kBlockFraction = 6;

/// Host threads count as seat 0.
thread_local uint32_t currentSeat = 0;
thread_local const Command *currentCommand = nullptr;

struct alignas(64) Share {
  std::atomic<uint64_t> next;
  uint64_t end;
};

class Loop {
public:
  Loop(SeatRange seats, std::span<Share> shares, uint64_t grain, BlockFunction body,
       FunctionRef<bool()> canHelp)
      : seats_(seats), shares_(shares), grain_(grain), body_(body), canHelp_(canHelp) {}

  void work(uint32_t seat) const {
    const uint32_t home = seat - seats_.first;
    for (size_t step = 0; step < shares_.size(); ++step)
      drain(shares_[(home + step) % shares_.size()]);
  }

  const Command *command() const { return command_; }

  void expectHelper() { helpers_ += kHelper; }

  /// The loop may be gone as soon as the count has dropped.
  void dropHelper() {
    const std::atomic<int32_t> &word = helpers_;
    if (helpers_.fetch_sub(kHelper) == (kHelper | kOwnerSleeps))
      wakeSleepers(word);
  }

  void help(uint32_t seat) {
    if (canHelp_())
      work(seat);
    dropHelper();
  }

  void awaitHelpers() {
    if (spinUntil(kSpinTime, [this] { return helpers_ == 0; }))
      return;
    for (int32_t seen = helpers_ |= kOwnerSleeps; seen != kOwnerSleeps; seen = helpers_)
      sleepWhile(helpers_, seen);
  }

private:
  static constexpr int32_t kOwnerSleeps = 1;
  static constexpr int32_t kHelper = 2;

  void drain(Share &share) const {
    uint64_t begin = share.next.load(std::memory_order_relaxed);
    while (begin < share.end) {
      const uint64_t left = share.end - begin;
      const uint64_t end = begin + std::min(left, std::max(grain_, left / kBlockFraction));
      if (share.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) {
        body_(begin, end);
        begin = share.next.load(std::memory_order_relaxed);
      }
    }
  }

  SeatRange seats_;
  std::span<Share> shares_;
  uint64_t grain_;
  BlockFunction body_;
  FunctionRef<bool()> canHelp_;
  const Command *command_ = currentCommand;
  std::atomic<int32_t> helpers_ = 0;
};

enum WorkerState : uint8_t { Unstarted, Asleep, Awake };

struct alignas(64) Seat {
  /// A loop that wants help. Whoever swaps it out must call dropHelper().
  std::atomic<Loop *> offer = nullptr;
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
      isFirstSeatTaken_ = false;
    });
  }

  /// The loop already counts the helper.
  void offer(uint32_t seat, Loop &loop) {
    Loop *none = nullptr;
    if (seats_[seat].offer.compare_exchange_strong(none, &loop))
      wake(seat);
    else
      loop.dropHelper();
  }

  void withdraw(uint32_t seat, Loop &loop) {
    Loop *offered = &loop;
    if (seats_[seat].offer == offered &&
        seats_[seat].offer.compare_exchange_strong(offered, nullptr))
      loop.dropHelper();
  }

  bool hasOffer(uint32_t seat) const { return seats_[seat].offer != nullptr; }

  Loop *takeOffer(uint32_t seat) {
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
    return seat < affordableThreads() &&
           startThread("lanewise-worker", [this, seat] { serve(seat); });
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
      if (Loop *loop = takeOffer(seat))
        loop->help(seat);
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
      worker = Asleep;
      if (hasWork(seat) && (seat != 0 || !isFirstSeatTaken_))
        worker = Awake;
      while (worker == Asleep)
        sleepWhile(worker, Asleep);
    }
  }

  std::vector<Seat> seats_;
  std::atomic<bool> wasRefused_ = false;
  alignas(64) std::atomic<uint32_t> pollers_ = 0;
  alignas(64) std::atomic<bool> isFirstSeatTaken_ = false;
};

Pool &pool() {
  static Pool &instance = *new Pool;
  return instance;
}

} // namespace

void parallelFor(SeatRange seats, uint64_t count, uint64_t grain, BlockFunction body,
                 FunctionRef<bool()> canHelp) {
  seats.count = std::min<uint64_t>(seats.count, count / grain);
  if (seats.count <= 1) {
    body(0, count);
    return;
  }

  auto *shares = static_cast<Share *>(
      __builtin_alloca_with_align(seats.count * sizeof(Share), 8 * alignof(Share)));
  const auto boundary = [&](uint64_t index) {
    return index * (count / seats.count) + std::min(index, count % seats.count);
  };
  for (uint32_t index = 0; index < seats.count; ++index)
    new (&shares[index]) Share{boundary(index), boundary(index + 1)};
  Loop loop(seats, {shares, seats.count}, grain, body, canHelp);

  const uint32_t end = seats.first + seats.count;
  const uint32_t own = currentSeat >= seats.first && currentSeat < end ? currentSeat : seats.first;
  for (uint32_t seat = seats.first; seat < end; ++seat)
    if (seat != own) {
      loop.expectHelper();
      pool().offer(seat, loop);
    }
  loop.work(own);
  for (uint32_t seat = seats.first; seat < end; ++seat)
    pool().withdraw(seat, loop);
  loop.awaitHelpers();
}

Backlog &backlog() { return theBacklog; }

void announceBacklog() { pool().announce(); }

RunningCommand::RunningCommand(const Command &command)
    : outer_(std::exchange(currentCommand, &command)) {}

RunningCommand::~RunningCommand() { currentCommand = outer_; }

HostSeat::HostSeat() : isSeated_(pool().takeFirstSeat()) {}

HostSeat::~HostSeat() {
  if (isSeated_)
    pool().leaveFirstSeat();
}

bool HostSeat::helpUntil(FunctionRef<bool()> condition, CommandFilter isWanted) const {
  if (!isSeated_)
    return condition();
  Pool &threads = pool();
  const auto hasNews = [&] { return condition() || threads.hasOffer(0); };
  while (spinUntil(theBacklog.ready != 0 ? kWorkerGrace : kSpinTime, hasNews)) {
    if (condition())
      return true;
    Loop *loop = threads.takeOffer(0);
    if (!loop)
      continue;
    if (!loop->command() || !isWanted(*loop->command())) {
      threads.offer(0, *loop);
      return false;
    }
    loop->help(0);
  }
  return false;
}

} // namespace lanewise
