// Runs jobs in the order that their queues and wait lists demand.
//
// A job is submitted as soon as it is enqueued, so a flush has nothing to do. A brief one that
// need not wait runs at once on the enqueuing thread. Any other runs on a worker, or on a host
// thread that is waiting for it. The callbacks of jobs run on a thread of their own. Work that a
// back end finishes later holds no thread meanwhile.
#pragma once

#include "runtime/job.h"

namespace lanewise {

enum class Ordering : uint8_t {
  /// Follows older jobs only if the queue is in order.
  ByQueue,
  AfterAllOlder,
};

struct Submission {
  /// Valid events of the job's context.
  std::span<const cl_event> waitList;
  Ordering ordering = Ordering::ByQueue;
  /// Later jobs wait for this one.
  bool isBarrier = false;
  /// The caller is going to wait for the job.
  bool isAwaited = false;
};

void submit(Job &job, const Submission &submission);
/// Returns when `event` has ended, well or badly.
void await(Event &event);
void finish(Queue &queue);
/// Returns when the jobs so far that may use this shared memory have ended.
void awaitUsers(const Context &context, std::span<const std::byte> memory);

/// Returns false if the event had ended already.
bool endUserEvent(Event &event, cl_int status);
/// Calls at once if the event has reached `trigger`, unless this thread is inside a callback.
void addCallback(Event &event, cl_int trigger, Callbacks::Function callback);

} // namespace lanewise
