#include "runtime/support/threads.h"

#include "runtime/support/error.h"
#include "runtime/support/locks.h"

#include <array>
#include <csignal>
#include <memory>

#include <pthread.h>
#include <unistd.h>

namespace lanewise {
namespace {

struct ThreadStart {
  const char *name;
  std::function<void()> body;
};

void *runThread(void *argument) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart *>(argument));
  pthread_setname_np(pthread_self(), start->name);
  start->body();
  return nullptr;
}

/// The host may have pinned the calling thread, and our threads would all inherit its one core.
void addMainThreadCores(pthread_attr_t &attributes) {
  std::array<cpu_set_t, 8> own{};
  std::array<cpu_set_t, 8> main{};
  if (sched_getaffinity(0, sizeof own, own.data()) != 0 ||
      sched_getaffinity(getpid(), sizeof main, main.data()) != 0 ||
      CPU_EQUAL_S(sizeof own, own.data(), main.data()))
    return;
  CPU_OR_S(sizeof own, own.data(), own.data(), main.data());
  pthread_attr_setaffinity_np(&attributes, sizeof own, own.data());
}

} // namespace

bool startThread(const char *name, std::function<void()> body) {
  auto *start = new (std::nothrow) ThreadStart{name, std::move(body)};
  if (!start)
    return false;

  // Faults stay deliverable, so that the host's crash handler sees a kernel's wild access.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  addMainThreadCores(attributes);

  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, runThread, start) == 0;
  pthread_attr_destroy(&attributes);
  if (!started)
    delete start;
  return started;
}

TaskThread::TaskThread(const char *name) : name_(name) {
  afterFork([this] { isStarted_ = false; });
}

void TaskThread::post(std::function<void()> task) {
  {
    const Guard guard = hold(Lock::Tasks);
    tasks_.push_back(std::move(task));
    ++posts_;
  }
  if (isStarted_.exchange(true))
    wakeSleepers(posts_);
  else if (!startThread(name_, [this] { serve(); }))
    isStarted_ = false;
}

void TaskThread::serve() {
  while (true) {
    Guard guard = hold(Lock::Tasks);
    if (tasks_.empty()) {
      const int32_t seen = posts_;
      guard.unlock();
      sleepWhile(posts_, seen);
      continue;
    }
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    guard.unlock();
    guarded(task);
  }
}

} // namespace lanewise
