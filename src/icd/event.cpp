#include "icd/common/enqueue.h"
#include "icd/common/info_reply.h"

using namespace lanewise;

namespace {

void enqueueFence(const Enqueue &enqueue, cl_command_type type, cl_uint waitCount) {
  enqueue.submit(type, nullptr,
                 {.ordering = waitCount == 0 ? Ordering::AfterAllOlder : Ordering::ByQueue,
                  .isBarrier = type == CL_COMMAND_BARRIER});
}

} // namespace

cl_event clCreateUserEvent(cl_context context, cl_int *status) {
  return create(status, [&] { return make<UserEvent>(unwrap<Context>(context)); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return guarded([&] {
    Event &event = unwrap<Event>(handle);
    require(!event.asJob(), CL_INVALID_EVENT);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE);
    require(endUserEvent(event, status), CL_INVALID_OPERATION);
  });
}

cl_int clRetainEvent(cl_event event) { return retainHandle<Event>(event); }

cl_int clReleaseEvent(cl_event event) { return releaseHandle<Event>(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event *handles) {
  return guarded([&] {
    // A callback may release an event while this thread still waits for it.
    std::vector<Ref<Event>> events;
    for (cl_event handle : requiredList(count, handles)) {
      events.emplace_back(unwrap<Event>(handle));
      require(&events.back()->context() == &events[0]->context(), CL_INVALID_CONTEXT);
    }
    bool allSucceeded = true;
    for (const Ref<Event> &event : events) {
      await(*event);
      allSucceeded &= event->revealStatus() == CL_COMPLETE;
    }
    require(allSucceeded, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int trigger,
                          void (*callback)(cl_event, cl_int, void *), void *userData) {
  return guarded([&] {
    Event &event = unwrap<Event>(handle);
    require(callback && trigger >= CL_COMPLETE && trigger <= CL_SUBMITTED, CL_INVALID_VALUE);
    addCallback(event, trigger, [=](cl_int status) { callback(handle, status, userData); });
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void *out,
                      size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    Event &event = unwrap<Event>(handle);
    const Job *job = event.asJob();
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return reply.value<cl_command_queue>(job ? &job->queue() : nullptr);
    case CL_EVENT_CONTEXT:
      return reply.value<cl_context>(&event.context());
    case CL_EVENT_COMMAND_TYPE:
      return reply.value<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return reply.value<cl_int>(event.revealStatus());
    case CL_EVENT_REFERENCE_COUNT:
      return reply.value<cl_uint>(event.referenceCount());
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void *out,
                               size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Job *job = unwrap<Event>(handle).asJob();
    require(job && job->status() == CL_COMPLETE && job->times().queued != 0,
            CL_PROFILING_INFO_NOT_AVAILABLE);
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
      return reply.value<cl_ulong>(job->times().queued);
    case CL_PROFILING_COMMAND_START:
      return reply.value<cl_ulong>(job->times().started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return reply.value<cl_ulong>(job->times().ended);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                   const cl_event *waitList, cl_event *event) {
  return guarded(
      [&] { enqueueFence({queue, waitCount, waitList, event}, CL_COMMAND_MARKER, waitCount); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount,
                                    const cl_event *waitList, cl_event *event) {
  return guarded(
      [&] { enqueueFence({queue, waitCount, waitList, event}, CL_COMMAND_BARRIER, waitCount); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, 0, nullptr, event);
    require(event != nullptr, CL_INVALID_VALUE);
    enqueueFence(enqueue, CL_COMMAND_MARKER, 0);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events) {
  return guarded([&] {
    unwrap<Queue>(queue);
    for (cl_event event : requiredList(count, events))
      unwrap<Event>(event);
    enqueueFence({queue, count, events, nullptr}, CL_COMMAND_BARRIER, count);
  });
}
