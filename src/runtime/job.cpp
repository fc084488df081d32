#include "runtime/job.h"

#include "runtime/support/error.h"

namespace lanewise {

Job::Job(Queue &queue, cl_command_type type, Ref<Command> command)
    : Event(queue.context(), type), queue_(queue), command_(std::move(command)),
      usesSharedMemory_(command_ && command_->mayUse(Command::kAnyMemory)) {
  if (command_)
    steps_ = command_->steps().empty() ? std::span(&command_, 1) : command_->steps();
}

SeparateMemory *Job::spaceOf(const Command &step) const {
  return step.isForHost() ? nullptr : queue_->device().backend().separateMemory();
}

bool Job::isBrief() const {
  bool isBrief = !command_ || command_->isBrief();
  if (isBrief && command_ && context().hasSeparateMemory())
    command_->visitAccesses([&](const Access &access) {
      isBrief &= access.memory.isCurrent(spaceOf(*command_), access.window);
    });
  return isBrief;
}

bool Job::advance() {
  if (times_.queued != 0 && times_.started == 0)
    times_.started = now();
  while (hasStepsLeft()) {
    const Command &step = *steps_.front();
    steps_ = steps_.subspan(1);
    hasOneArrived_.store(false, std::memory_order_relaxed);
    Progress progress = Progress::Done;
    const cl_int error = guarded([&] {
      if (context().hasSeparateMemory())
        step.visitAccesses([&](const Access &access) {
          access.memory.acquire(spaceOf(step), access.window, access.use);
        });
      progress = step.start(queue_->device().backend(), *this);
    });
    if (progress == Progress::Done)
      result_ = error;
    else if (!hasOneArrived_.exchange(true))
      return false;
  }
  times_.ended = times_.queued != 0 ? now() : 0;
  // Before the event ends, so that a host that then releases a buffer has freed it.
  command_ = nullptr;
  return true;
}

void Job::passOnUnseenFailure() {
  if (hasUnseenFailure_ && hasUnseenFailure_.exchange(false))
    queue_->noteUnseenFailure();
}

} // namespace lanewise
