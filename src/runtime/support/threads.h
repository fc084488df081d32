// The driver's own threads. They are detached and use nothing that exit() destroys.
#pragma once

#include "runtime/support/cores.h"

#include <atomic>
#include <deque>
#include <functional>

namespace lanewise {

/// Starts a thread that takes none of the host's signals. Returns false if the system refuses.
/// It runs on `cores`, or else on any of the process's.
bool startThread(const char *name, std::function<void()> body, const CoreSet *cores = nullptr);

/// Runs tasks in order on a thread that starts with the first one, or on the posting thread if
/// the system refuses that. Never destroyed.
class TaskThread {
public:
  explicit TaskThread(const char *name);
  ~TaskThread() = delete;

  void post(std::function<void()> task);
  bool isBusy() const { return posts_ != finished_; }

private:
  std::function<void()> takeTask(int32_t &posts);
  void run(const std::function<void()> &task);
  [[noreturn]] void serve();
  void serveWithoutThread();

  const char *name_;
  std::deque<std::function<void()>> tasks_;
  std::atomic<int32_t> posts_ = 0;
  std::atomic<int32_t> finished_ = 0;
  std::atomic<bool> isStarted_ = false;
};

} // namespace lanewise
