// Events, which the scheduler moves along. Those that are not the host's own are jobs.
#pragma once

#include "runtime/callbacks.h"
#include "runtime/context.h"

namespace lanewise {

class Event : public Object<_cl_event, ObjectKind::Event, CL_INVALID_EVENT> {
public:
  Context &context() const { return *context_; }
  cl_command_type type() const { return type_; }
  cl_int status() const { return status_.load(std::memory_order_acquire); }
  /// For a status that goes to the host.
  cl_int revealStatus() {
    const cl_int current = status();
    if (current < 0)
      hasUnseenFailure_ = false;
    return current;
  }
  bool hasEnded() const { return status() <= CL_COMPLETE; }
  /// Null for a user event.
  virtual Job *asJob() { return nullptr; }

protected:
  Event(Context &context, cl_command_type type) : context_(&context), type_(type) {}

  /// The work itself failed, and the host has not been told.
  std::atomic<bool> hasUnseenFailure_ = false;

private:
  friend class Scheduler;

  /// Kept alive by a user event itself, or by a job's queue.
  Context *context_;
  cl_command_type type_;
  // Changed under Lock::Schedule.
  std::atomic<cl_int> status_ = CL_SUBMITTED;
  bool hasSleepers_ = false;
  Callbacks callbacks_;
  std::vector<Job *> dependents_;
};

class UserEvent : public Event {
public:
  explicit UserEvent(Context &context) : Event(context, CL_COMMAND_USER), owner_(context) {}
  /// Commands that still wait for it fail, since nobody can set it now.
  ~UserEvent() override;

private:
  Ref<Context> owner_;
};

} // namespace lanewise
