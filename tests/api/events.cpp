#include "session.h"

using Events = Session;

TEST_F(Events, WorkProgressesWithoutTheHost) {
  cl_mem buffer = upload(Ints(1 << 20));
  cl_kernel kernel = makeKernel(kIncrement, {buffer});
  for (int round = 0; round < 20; ++round) {
    cl_event event = launch(kernel, 1 << 20);
    ASSERT_TRUE(eventually([&] { return statusOf(event) == CL_COMPLETE; }));
  }
  EXPECT_EQ(download(buffer), Ints(1 << 20, 20));
}

TEST_F(Events, AnInOrderQueueHoldsBackLaterCommands) {
  cl_kernel kernel = makeKernel(kIncrement, {upload(Ints(8))});
  cl_event gate = make(clCreateUserEvent, context);
  launch(kernel, 8, {gate});
  cl_event later = launch(kernel, 8);
  EXPECT_GT(statusOf(later), CL_RUNNING);
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clWaitForEvents(1, &later));
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Events, AnOutOfOrderQueueStopsOnlyAtBarriers) {
  queue = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = upload(Ints(8));
  cl_kernel kernel = makeKernel(kIncrement, {buffer});
  cl_event gate = make(clCreateUserEvent, context);
  launch(kernel, 8, {gate});
  cl_event overtaking = launch(kernel, 8);
  EXPECT_CL(clWaitForEvents(1, &overtaking));
  EXPECT_EQ(download(buffer), Ints(8, 1));

  EXPECT_CL(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
  cl_event behind = launch(kernel, 8);
  EXPECT_GT(statusOf(behind), CL_RUNNING);
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_CL(clFinish(queue));
  EXPECT_EQ(download(buffer), Ints(8, 3));
}

TEST_F(Events, FailureRunsDownALongChain) {
  cl_mem buffer = upload(Ints(1));
  cl_kernel kernel = makeKernel(kIncrement, {buffer});
  cl_event gate = make(clCreateUserEvent, context);
  cl_event last = gate;
  for (int link = 0; link < 20000; ++link)
    last = launch(kernel, 1, {last});
  EXPECT_CL(clSetUserEventStatus(gate, -77));
  EXPECT_EQ(clWaitForEvents(1, &last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  cl_int value = -1;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 1, &last, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(value, -1);
  EXPECT_EQ(download(buffer), Ints{0});
}

TEST_F(Events, ReleasingAnUnsetUserEventFailsItsWaiters) {
  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event waiter = launch(makeKernel(kIncrement, {upload(Ints(1))}), 1, {gate});
  EXPECT_CL(clReleaseEvent(gate));
  EXPECT_CL(clFinish(queue));
  EXPECT_LT(statusOf(waiter), 0);
}

TEST_F(Events, ACallbackMayBlockOnTheQueue) {
  struct Shared {
    cl_command_queue queue;
    std::atomic<int> calls = 0;
  } shared{queue};
  cl_kernel kernel = makeKernel(kIncrement, {upload(Ints(8))});
  cl_event gate = make(clCreateUserEvent, context);
  cl_event event = launch(kernel, 8, {gate});
  launch(kernel, 8);
  const auto finishQueue = [](cl_event, cl_int, void *data) {
    EXPECT_CL(clFinish(static_cast<Shared *>(data)->queue));
    ++static_cast<Shared *>(data)->calls;
  };
  for (const cl_int trigger : {CL_RUNNING, CL_COMPLETE})
    EXPECT_CL(clSetEventCallback(event, trigger, finishQueue, &shared));
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(eventually([&] { return shared.calls == 2; }));
}

TEST_F(Events, ProfilingTimesAscend) {
  cl_kernel kernel = makeKernel(kIncrement, {upload(Ints(8))});
  cl_ulong previous = 0;
  EXPECT_CL(clGetHostTimer(device, &previous));
  const cl_event events[] = {launch(kernel, 8)};
  EXPECT_CL(clWaitForEvents(1, events));
  EXPECT_EQ(clGetEventProfilingInfo(events[0], CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);

  cl_event timed = launch(kernel, 8, {}, makeQueue(CL_QUEUE_PROFILING_ENABLE));
  EXPECT_CL(clWaitForEvents(1, &timed));
  for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    const auto time = info<cl_ulong>(clGetEventProfilingInfo, timed, name);
    EXPECT_GE(time, previous);
    previous = time;
  }
}

TEST_F(Events, WaitListsAreChecked) {
  cl_event foreign =
      make(clCreateUserEvent, make(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &foreign, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 0, &foreign, nullptr), CL_INVALID_EVENT_WAIT_LIST);
}

TEST_F(Events, AWaitListMayRepeatAnEvent) {
  cl_mem buffer = upload(Ints(1));
  cl_event first = make(clCreateUserEvent, context);
  cl_event second = make(clCreateUserEvent, context);
  cl_event waiter = launch(makeKernel(kIncrement, {buffer}), 1, {first, second, first, first});
  EXPECT_CL(clSetUserEventStatus(first, CL_COMPLETE));
  EXPECT_GT(statusOf(waiter), CL_RUNNING);
  EXPECT_CL(clSetUserEventStatus(second, CL_COMPLETE));
  EXPECT_EQ(download(buffer), Ints{1});
}

TEST_F(Events, AWaitingHostTakesOnNoOtherWork) {
  std::atomic<cl_int> flag = 0;
  cl_kernel endless = makeKernel(R"(
    kernel void k(global atomic_int *flag) {
      while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_devices)) {}
      barrier(0);
    })");
  EXPECT_CL(clSetKernelArgSVMPointer(endless, 0, &flag));
  cl_command_queue other = makeQueue();
  for (int round = 0; round < 5; ++round) {
    flag = 0;
    cl_event start = make(clCreateUserEvent, context);
    cl_event awaited = make(clCreateUserEvent, context);
    cl_event running = launch(endless, 1024, {start}, other);
    const std::jthread setter([&] {
      EXPECT_TRUE(eventually([&] { return statusOf(running) == CL_RUNNING; }));
      EXPECT_CL(clSetUserEventStatus(awaited, CL_COMPLETE));
    });
    EXPECT_CL(clSetUserEventStatus(start, CL_COMPLETE));
    EXPECT_CL(clWaitForEvents(1, &awaited));
    flag = 1;
    EXPECT_CL(clFinish(other));
  }
}
