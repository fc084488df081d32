#include "runtime/support/threads.h"

#include "runtime/support/error.h"
#include "runtime/support/locks.h"

#include <csignal>
#include <memory>

#include <pthread.h>

namespace lanewise {
namespace {

struct ThreadStart {
  const char *name;
  std::function<void()> body;
};

void *runThread(void *argument) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart *>(argument));
  // Faults are deliverable, so that the host's crash handler sees a kernel's wild access.
  sigset_t faults;
  sigemptyset(&faults);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    sigaddset(&faults, fault);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
  pthread_setname_np(pthread_self(), start->name);
  start->body();
  return nullptr;
}

} // namespace

bool startThread(const char *name, std::function<void()> body, const CoreSet *cores) {
  const std::optional<CoreSet> ofProcess = cores ? std::nullopt : coresBeyondThisThread();
  if (ofProcess)
    cores = &*ofProcess;
  auto *start = new (std::nothrow) ThreadStart{name, std::move(body)};
  if (!start)
    return false;

  sigset_t blocked;
  sigfillset(&blocked);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  if (cores)
    pthread_attr_setaffinity_np(&attributes, sizeof *cores, cores->data());

  pthread_t thread{};
  sigset_t own;
  pthread_sigmask(SIG_BLOCK, &blocked, &own);
  const bool started = pthread_create(&thread, &attributes, runThread, start) == 0;
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  pthread_attr_destroy(&attributes);
  if (!started)
    delete start;
  return started;
}

TaskThread::TaskThread(const char *name) : name_(name) {
  afterFork([this] {
    isStarted_ = false;
    finished_ = posts_ - static_cast<int32_t>(tasks_.size());
  });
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
    serveWithoutThread();
}

std::function<void()> TaskThread::takeTask(int32_t &posts) {
  const Guard guard = hold(Lock::Tasks);
  posts = posts_;
  if (tasks_.empty())
    return nullptr;
  std::function<void()> task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

void TaskThread::run(const std::function<void()> &task) {
  guarded(task);
  ++finished_;
}

void TaskThread::serveWithoutThread() {
  int32_t seen = 0;
  do {
    while (const std::function<void()> task = takeTask(seen))
      run(task);
    isStarted_ = false;
  } while (posts_ != seen && !isStarted_.exchange(true));
}

void TaskThread::serve() {
  // Only a task that calls pthread_exit() leaves the loop. The next task starts another thread.
  const auto retire = [](TaskThread *thread) {
    ++thread->finished_;
    thread->isStarted_ = false;
  };
  const std::unique_ptr<TaskThread, decltype(retire)> retirement(this);
  while (true) {
    if (int32_t seen = 0; const std::function<void()> task = takeTask(seen))
      run(task);
    else
      sleepWhile(posts_, seen);
  }
}

} // namespace lanewise
