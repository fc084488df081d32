// Many host threads at once. These are most telling under ThreadSanitizer.
#include "session.h"

#include <random>

namespace {

constexpr int kHostThreads = 6;

void inParallel(const std::function<void(int)> &body) {
  std::vector<std::jthread> threads;
  threads.reserve(kHostThreads);
  for (int index = 0; index < kHostThreads; ++index)
    threads.emplace_back(body, index);
}

} // namespace

using Stress = Session;

TEST_F(Stress, ChainsAcrossSharedQueuesLoseNoUpdate) {
  constexpr int kSteps = 600;
  const cl_command_queue queues[] = {queue, makeQueue(CL_QUEUE_PROFILING_ENABLE),
                                     makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  cl_kernel original = makeKernel(kIncrement);
  std::atomic<int> pendingCallbacks = 0;
  const auto countDown = [](cl_event, cl_int, void *count) {
    --*static_cast<std::atomic<int> *>(count);
  };

  inParallel([&](int thread) {
    std::minstd_rand random(thread + 1);
    const size_t items = thread % 2 == 0 || !isCpu() ? 64 : 200000;
    cl_mem buffer = upload(Ints(items));
    cl_kernel kernel = make(clCloneKernel, original);
    EXPECT_CL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    cl_event last = launch(kernel, items);
    for (int step = 1; step < kSteps; ++step) {
      cl_command_queue chosen = queues[random() % 3];
      cl_event gate = make(clCreateUserEvent, context);
      const bool isGated = random() % 4 == 0;
      last = launch(kernel, items, isGated ? std::vector{last, gate} : std::vector{last}, chosen);
      if (random() % 8 == 0) {
        ++pendingCallbacks;
        EXPECT_CL(clSetEventCallback(last, CL_COMPLETE, countDown, &pendingCallbacks));
      }
      EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
      if (const auto choice = random() % 16; choice == 0)
        EXPECT_CL(clFinish(chosen));
      else if (choice == 1)
        EXPECT_CL(clWaitForEvents(1, &last));
      else if (choice == 2)
        EXPECT_CL(clEnqueueBarrierWithWaitList(chosen, 0, nullptr, nullptr));
    }
    EXPECT_CL(clWaitForEvents(1, &last));
    EXPECT_EQ(download(buffer), Ints(items, kSteps));
  });
  EXPECT_TRUE(eventually([&] { return pendingCallbacks == 0; }));
}

TEST_F(Stress, UserEventsFailFromSeveralThreads) {
  cl_mem buffer = upload(Ints(4));
  cl_kernel kernel = makeKernel(kIncrement, {buffer});
  for (int round = 0; round < 100; ++round) {
    std::vector<cl_event> gates(kHostThreads);
    for (cl_event &gate : gates)
      gate = make(clCreateUserEvent, context);
    cl_event waiter = launch(kernel, 4, gates);
    std::atomic<int> accepted = 0;
    inParallel([&](int thread) {
      for (const int index : {thread, (thread + 1) % kHostThreads})
        accepted += clSetUserEventStatus(gates[index], -index) == CL_SUCCESS ? 1 : 0;
      EXPECT_EQ(clWaitForEvents(1, &waiter), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    });
    EXPECT_EQ(accepted, kHostThreads);
  }
  EXPECT_EQ(download(buffer), Ints(4));
}

TEST_F(Stress, ObjectsMayBeReleasedWhileInUse) {
  inParallel([&](int thread) {
    const size_t items = 1000 << (isCpu() ? 2 : 1) * thread;
    for (int round = 0; round < 20; ++round) {
      const char *source = kIncrement;
      cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
      EXPECT_CL(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
      cl_kernel kernel = clCreateKernel(program, "k", nullptr);
      cl_command_queue own = clCreateCommandQueue(context, device, 0, nullptr);
      Ints values(items, round);
      const size_t bytes = items * sizeof(cl_int);
      cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
      EXPECT_CL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
      EXPECT_CL(
          clEnqueueNDRangeKernel(own, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
      cl_event read = nullptr;
      EXPECT_CL(
          clEnqueueReadBuffer(own, buffer, CL_FALSE, 0, bytes, values.data(), 0, nullptr, &read));
      EXPECT_CL(clReleaseProgram(program) | clReleaseKernel(kernel) | clReleaseMemObject(buffer) |
                clReleaseCommandQueue(own));
      EXPECT_CL(clWaitForEvents(1, &read));
      EXPECT_CL(clReleaseEvent(read));
      EXPECT_EQ(values, Ints(items, round + 1));
    }
  });
}
