// Events, and the commands that are events with work to do. The scheduler moves them along.
#pragma once

#include "runtime/callbacks.h"
#include "runtime/queue.h"
#include "runtime/support/clock.h"

namespace lanewise {

class Event : public Object<_cl_event, ObjectKind::Event, CL_INVALID_EVENT> {
public:
  Context &context() const { return *context_; }
  cl_command_type type() const { return type_; }
  cl_int status() const { return status_.load(std::memory_order_acquire); }
  /// For a status that goes to the host.
  cl_int revealStatus();
  bool hasEnded() const { return status() <= CL_COMPLETE; }
  /// Null for a user event.
  virtual Command *asCommand() { return nullptr; }

protected:
  Event(Context &context, cl_command_type type) : context_(&context), type_(type) {}

  /// The work itself failed, and the host has not been told.
  std::atomic<bool> hasUnseenFailure_ = false;

private:
  friend class Scheduler;

  /// Kept alive by a user event itself, or by a command's queue.
  Context *context_;
  cl_command_type type_;
  // Changed under Lock::Schedule.
  std::atomic<cl_int> status_ = CL_SUBMITTED;
  bool hasSleepers_ = false;
  Callbacks callbacks_;
  std::vector<Command *> dependents_;
};

class UserEvent : public Event {
public:
  explicit UserEvent(Context &context) : Event(context, CL_COMMAND_USER), owner_(context) {}
  /// Commands that still wait for it fail, since nobody can set it now.
  ~UserEvent() override;

private:
  Ref<Context> owner_;
};

/// Without overrides, a command that only orders others, such as a marker.
class Command : public Event {
public:
  /// All zero unless the queue profiles.
  struct Times {
    Nanoseconds queued = 0;
    Nanoseconds started = 0;
    Nanoseconds ended = 0;
  };

  Command(Queue &queue, cl_command_type type) : Event(queue.context(), type), queue_(queue) {}

  ~Command() override { passOnUnseenFailure(); }

  Command *asCommand() override { return this; }
  Queue &queue() const { return *queue_; }
  const Times &times() const { return times_; }

  /// Whether handing the work to another thread would cost the host more than doing it.
  virtual bool isBrief() const { return true; }
  /// Throws ClError to fail the command.
  virtual void run() {}
  /// Lets go of the objects that run() needs, while the host may keep the event.
  virtual void releaseOperands() {}

private:
  friend class Scheduler;

  void passOnUnseenFailure();

  Ref<Queue> queue_;
  Times times_;

  // Under Lock::Schedule.
  uint64_t sequence_ = 0;
  Command *older_ = nullptr;
  Command *newer_ = nullptr;
  /// In the list of ready commands or of running ones.
  Command *nextListed_ = nullptr;
  uint32_t blockers_ = 0;
  bool awaitsAllOlder_ = false;
  bool hasFailedBlocker_ = false;
  /// It was running in the parent of this fork.
  bool isAbandoned_ = false;
};

/// A command whose work is a function, which holds its own operands.
class Action : public Command {
public:
  /// `bytes` is how much memory the work moves.
  Action(Queue &queue, cl_command_type type, uint64_t bytes, std::function<void()> work)
      : Command(queue, type), bytes_(bytes), work_(std::move(work)) {}

  /// For work that calls the host's code, which may take any time.
  static constexpr uint64_t kUnbounded = UINT64_MAX;

  bool isBrief() const override { return bytes_ <= kBriefBytes; }
  void run() override { work_(); }
  void releaseOperands() override { work_ = nullptr; }

private:
  static constexpr uint64_t kBriefBytes = 128 << 10;

  uint64_t bytes_;
  std::function<void()> work_;
};

} // namespace lanewise
