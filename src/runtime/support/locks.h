// Locks and waits that survive fork().
//
// Whatever the driver's own threads share lies under one of a few process-wide locks. fork() takes
// them all, so the child never inherits one from a thread that it does not have. No thread holds
// two, and none is held while the host's code runs.
#pragma once

#include "runtime/support/clock.h"

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

namespace lanewise {

enum class Lock : uint8_t {
  Schedule,
  Launches,
  Variants,
  VariantChoice,
  Compilers,
  Tasks,
  Objects,
  Allocations,
  Count,
};

/// Spins before it sleeps, since every lock is held only briefly.
class alignas(64) Mutex {
public:
  void lock();
  void unlock() { mutex_.unlock(); }

private:
  std::mutex mutex_;
};

using Guard = std::unique_lock<Mutex>;

[[nodiscard]] Guard hold(Lock lock);

/// Has `reset` called in each forked child, to forget the threads and processes of the parent.
void afterFork(std::function<void()> reset);

/// Makes fork() wait, for work that a child must not inherit half done but that may take no lock
/// of ours, since it waits for one that the host can hold.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ForkDelay &operator=(const ForkDelay &) = delete;
  ~ForkDelay();
};

/// Sleeps unless `word` differs from `value`. May return early.
void sleepWhile(const std::atomic<int32_t> &word, int32_t value);
void wakeSleepers(const std::atomic<int32_t> &word);

void countDown(std::atomic<int32_t> &counter);
/// Returns when countDown() has brought `counter` to zero, or `limit` has passed.
void awaitZero(const std::atomic<int32_t> &counter, Nanoseconds limit = UINT64_MAX);

} // namespace lanewise
