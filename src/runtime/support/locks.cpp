#include "runtime/support/locks.h"

#include "runtime/support/arithmetic.h"

#include <array>
#include <climits>
#include <vector>

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace lanewise {
namespace {

constexpr int kLockSpins = 200;
/// The forking thread may itself hold what the delaying work waits for.
constexpr Nanoseconds kLongestForkDelay = kSecond;

constinit std::atomic<int32_t> forkDelays = 0;

constinit std::array<Mutex, static_cast<size_t>(Lock::Count)> locks;

std::vector<std::function<void()>> &forkResets() {
  static auto &resets = *new std::vector<std::function<void()>>;
  return resets;
}

void lockAll() {
  for (Mutex &mutex : locks)
    mutex.lock();
  awaitZero(forkDelays, kLongestForkDelay);
}

void unlockAll() {
  for (Mutex &mutex : locks)
    mutex.unlock();
}

void resumeInChild() {
  forkDelays = 0;
  unlockAll();
  for (const auto &reset : forkResets())
    reset();
}

[[gnu::constructor]] void watchForks() { pthread_atfork(lockAll, unlockAll, resumeInChild); }

} // namespace

void Mutex::lock() {
  for (int spin = 0; spin < kLockSpins; ++spin) {
    if (mutex_.try_lock())
      return;
    relaxCore();
  }
  mutex_.lock();
}

Guard hold(Lock lock) { return Guard(locks[static_cast<size_t>(lock)]); }

void afterFork(std::function<void()> reset) {
  const Guard guard = hold(Lock::Tasks);
  forkResets().push_back(std::move(reset));
}

ForkDelay::ForkDelay() {
  const Guard notForking = hold(Lock::Tasks);
  ++forkDelays;
}

ForkDelay::~ForkDelay() { countDown(forkDelays); }

void sleepWhile(const std::atomic<int32_t> &word, int32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

void wakeSleepers(const std::atomic<int32_t> &word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void countDown(std::atomic<int32_t> &counter) {
  if (--counter == 0)
    wakeSleepers(counter);
}

void awaitZero(const std::atomic<int32_t> &counter, Nanoseconds limit) {
  if (counter == 0)
    return;
  const Nanoseconds deadline = saturatingAdd(now(), limit);
  const timespec until{static_cast<time_t>(deadline / kSecond),
                       static_cast<long>(deadline % kSecond)};
  for (int32_t seen = counter; seen != 0 && now() < deadline; seen = counter)
    syscall(SYS_futex, &counter, FUTEX_WAIT_BITSET_PRIVATE, seen, &until, nullptr,
            FUTEX_BITSET_MATCH_ANY);
}

} // namespace lanewise
