#include "runtime/build/compiler_client.h"

#include "runtime/build/installation.h"
#include "runtime/host/settings.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <unistd.h>

namespace lanewise {
namespace {

/// An idle compiler holds memory, and would stall a host that waits for all its children.
constexpr Nanoseconds kIdleLimit = 5 * kSecond;
constexpr int kAttempts = 2;
constexpr uint32_t kMaxCompilers = 16;
constexpr uint32_t kMaxIdlePriorityCompilers = 8;
constexpr Nanoseconds kProgressInterval = 10 * kMillisecond;

struct Slot {
  CompilerProcess process;
  Priority priority = Priority::Normal;
  bool isLent = false;
  Nanoseconds lastUse = 0;
};

class CompilerPool {
public:
  // One more than the threads, so that no build of our own holds up the host's.
  CompilerPool()
      : slots_(std::min(settings().threads + 1, kMaxCompilers) + idlePriorityCompilers()) {
    // A process cannot regain its priority.
    for (Slot &slot : std::span(slots_).last(idlePriorityCompilers()))
      slot.priority = Priority::Idle;
    // They would end by themselves, but as orphans, which not every container reaps.
    std::atexit(stopIdleCompilers);
    afterFork([this] {
      isWatched_ = false;
      for (Slot &slot : slots_) {
        slot.process.disown();
        slot.isLent = false;
      }
    });
  }

  Slot &borrow(Priority priority) {
    while (true) {
      Guard guard = hold(Lock::Compilers);
      Slot *best = nullptr;
      for (Slot &slot : slots_)
        if (!slot.isLent && slot.priority == priority &&
            (!best || (slot.process.isRunning() && !best->process.isRunning())))
          best = &slot;
      if (best) {
        best->isLent = true;
        return *best;
      }
      const int32_t seen = returns_;
      guard.unlock();
      sleepWhile(returns_, seen);
    }
  }

  void giveBack(Slot &slot) {
    Guard guard = hold(Lock::Compilers);
    slot.isLent = false;
    slot.lastUse = now();
    ++returns_;
    const bool needsWatcher = slot.process.isRunning() && !std::exchange(isWatched_, true);
    guard.unlock();
    wakeSleepers(returns_);
    if (needsWatcher)
      startThread("lanewise-idle", [this] { watch(); });
  }

  Nanoseconds idlePriorityTime() const {
    Nanoseconds total = 0;
    for (const Slot &slot : slots_)
      if (slot.priority == Priority::Idle)
        total += slot.process.timeUsed();
    return total;
  }

  void stopIdle(Nanoseconds idleFor) {
    for (Slot &slot : slots_) {
      Guard guard = hold(Lock::Compilers);
      if (slot.isLent || !slot.process.isRunning() || now() - slot.lastUse < idleFor)
        continue;
      slot.isLent = true;
      guard.unlock();
      slot.process.stop();
      giveBack(slot);
    }
  }

private:
  void watch() {
    while (true) {
      sleep(1);
      stopIdle(kIdleLimit);
      const Guard guard = hold(Lock::Compilers);
      isWatched_ = std::ranges::any_of(
          slots_, [](const Slot &slot) { return slot.isLent || slot.process.isRunning(); });
      if (!isWatched_)
        return;
    }
  }

  std::vector<Slot> slots_;
  std::atomic<int32_t> returns_ = 0;
  bool isWatched_ = false;
};

CompilerPool &pool() {
  static CompilerPool &instance = *new CompilerPool;
  return instance;
}

Reply failure(const std::string &reason) { return {.log = "error: " + reason}; }

Reply converse(Slot &slot, const Bytes &request) {
  CompilerProcess &process = slot.process;
  const std::string program = supportDirectory() + "/lanewise-compiler";
  std::string death;
  // A process that was already running may have been killed while idle, which costs no attempt.
  for (int attempt = process.isRunning() ? -1 : 0; attempt < kAttempts; ++attempt) {
    if (const int error = process.isRunning() ? 0 : process.start(program, slot.priority))
      return failure("cannot start " + program + ": " + std::strerror(error) + "\n");
    const Nanoseconds deadline = now() + settings().buildSeconds * kSecond;
    if (const auto answer = process.exchange(request, deadline))
      if (auto reply = decodeReply(*answer))
        return std::move(*reply);
    death = process.stop();
    if (now() >= deadline)
      return failure("the build passed the time limit of " +
                     std::to_string(settings().buildSeconds) + " s (LANEWISE_BUILD_SECONDS)\n");
  }
  return {.log = "error: the compiler process ended" + death, .isCompilerFault = true};
}

} // namespace

Reply askCompiler(const Request &request, Priority priority) {
  const Bytes message = encode(request);
  const auto giveBack = [](Slot *slot) { pool().giveBack(*slot); };
  const std::unique_ptr<Slot, decltype(giveBack)> slot(&pool().borrow(priority));
  try {
    return converse(*slot, message);
  } catch (const std::bad_alloc &) {
    // Half a reply is left in the socket.
    slot->process.stop();
    throw;
  }
}

uint32_t idlePriorityCompilers() {
  return std::clamp(settings().threads - 1, 1U, kMaxIdlePriorityCompilers);
}

void awaitIdlePriorityWork(const std::atomic<int32_t> &counter) {
  while (counter != 0) {
    const Nanoseconds before = pool().idlePriorityTime();
    awaitZero(counter, kProgressInterval);
    if (pool().idlePriorityTime() < before + kProgressInterval / 3)
      return;
  }
}

void stopIdleCompilers() { pool().stopIdle(0); }

} // namespace lanewise
