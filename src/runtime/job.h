#pragma once

#include "runtime/command.h"
#include "runtime/event.h"
#include "runtime/queue.h"
#include "runtime/support/clock.h"

namespace lanewise {

/// One run of a command on a queue, and the event that the host sees of it.
class Job final : public Event, private Completion {
public:
  /// All zero unless the queue profiles.
  struct Times {
    Nanoseconds queued = 0;
    Nanoseconds started = 0;
    Nanoseconds ended = 0;
  };

  /// Without a command, it only orders others, as a marker does.
  Job(Queue &queue, cl_command_type type, Ref<Command> command = nullptr);
  ~Job() override { passOnUnseenFailure(); }

  Job *asJob() override { return this; }
  Queue &queue() const { return *queue_; }
  const Times &times() const { return times_; }

private:
  friend class Scheduler;

  bool isBrief() const;
  /// Needs Lock::Schedule. A job that may have started lets go of its command without that lock.
  bool mayUse(std::span<const std::byte> shared) const {
    return usesSharedMemory_ && (blockers_ == 0 || !command_ || command_->mayUse(shared));
  }
  /// Needs Lock::Schedule. Only the device's stream keeps it behind older jobs.
  bool isAhead() const { return followsInStream_ && older_; }
  bool hasStepsLeft() const { return result_ == CL_COMPLETE && !steps_.empty(); }
  /// Starts steps until one is pending, and returns true if instead none is left. Otherwise another
  /// thread goes on with the job, which may be gone by then.
  bool advance();
  SeparateMemory *spaceOf(const Command &step) const;
  void complete(cl_int status) noexcept override;
  void enterStream() noexcept override;
  void passOnUnseenFailure();

  Ref<Queue> queue_;
  Ref<Command> command_;
  /// Those yet to start.
  std::span<const Ref<Command>> steps_;
  bool usesSharedMemory_;
  cl_int result_ = CL_COMPLETE;
  Times times_;
  /// Of the thread that started a pending step and the one that completes it, the second goes on.
  std::atomic<bool> hasOneArrived_ = false;

  // Under Lock::Schedule.
  uint64_t sequence_ = 0;
  Job *older_ = nullptr;
  Job *newer_ = nullptr;
  /// In the list of ready jobs or of running ones.
  Job *nextListed_ = nullptr;
  uint32_t blockers_ = 0;
  bool awaitsAllOlder_ = false;
  bool hasFailedBlocker_ = false;
  bool isInStream_ = false;
  bool followsInStream_ = false;
  /// It was running in the parent of this fork.
  bool isAbandoned_ = false;
};

} // namespace lanewise
