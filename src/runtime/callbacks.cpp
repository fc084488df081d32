#include "runtime/callbacks.h"

#include "runtime/job.h"
#include "runtime/support/error.h"
#include "runtime/support/locks.h"
#include "runtime/support/threads.h"

#include <algorithm>

namespace lanewise {
namespace {

constexpr Nanoseconds kGrace = 5 * kMillisecond;

/// Counted from the last callback to fall due, so that a slow one does not delay every wait.
constinit std::atomic<Nanoseconds> graceEnd = 0;
thread_local unsigned callbackDepth = 0;

TaskThread &callbackThread() {
  static TaskThread &thread = *new TaskThread("lanewise-events");
  return thread;
}

} // namespace

void Callbacks::add(cl_int trigger, Function function) {
  entries_.push_back({trigger, std::move(function)});
}

Callbacks Callbacks::takeDue(cl_int status) noexcept {
  const auto isDue = [status](const Entry &entry) { return entry.trigger >= status; };
  if (std::ranges::all_of(entries_, isDue))
    return std::exchange(*this, {});
  // Without memory for the list, these wait until the event ends.
  Callbacks due;
  if (guarded([&] { std::ranges::copy_if(entries_, std::back_inserter(due.entries_), isDue); }) !=
      CL_SUCCESS)
    return {};
  std::erase_if(entries_, isDue);
  return due;
}

void Callbacks::call(cl_int status) const {
  ++callbackDepth;
  for (const Entry &entry : entries_)
    entry.function(status < 0 ? status : entry.trigger);
  --callbackDepth;
}

DueCallbacks::DueCallbacks(Job &job, Callbacks &pending, cl_int status)
    : job_(job), callbacks_(pending.takeDue(status)), status_(status) {
  if (isEmpty())
    return;
  graceEnd = now() + kGrace;
  ++job.queue().dueCallbacks;
}

void DueCallbacks::post() {
  if (isEmpty())
    return;
  const auto task = [job = Ref(job_), callbacks = std::move(callbacks_), status = status_] {
    callbacks.call(status);
    countDown(job->queue().dueCallbacks);
  };
  if (guarded([&] { callbackThread().post(task); }) != CL_SUCCESS)
    task();
}

void callOrPost(Event &event, Callbacks callbacks, cl_int status, unsigned mostNested) {
  if (callbackDepth < mostNested || callbacks.isEmpty())
    callbacks.call(status);
  else if (Job *job = event.asJob())
    DueCallbacks(*job, callbacks, status).post();
  else
    callbackThread().post([alive = Ref(event), callbacks, status] { callbacks.call(status); });
}

void awaitCallbacksBriefly(Queue &queue) {
  if (queue.dueCallbacks == 0 || callbackDepth != 0)
    return;
  const Nanoseconds end = graceEnd;
  awaitZero(queue.dueCallbacks, end - std::min(end, now()));
}

} // namespace lanewise
