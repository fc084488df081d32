#include "recording.h"

namespace {

using CommandBuffers = Session;

constexpr const char *kAdd =
    "kernel void k(global int *v, int n) { v[get_global_id(0)] = 2 * v[get_global_id(0)] + n; }";

} // namespace

TEST_F(CommandBuffers, ReplayInOrderWithTheArgumentsOfTheirRecording) {
  cl_mem values = upload(Ints(4));
  cl_kernel kernel = makeKernel(kAdd, {values});
  const Recording recording(platform, queue);
  EXPECT_CL(recording.fill(values, 5, 0, 4));
  for (const cl_int n : {1, 2}) {
    EXPECT_CL(clSetKernelArg(kernel, 1, sizeof n, &n));
    recording.launch(kernel, 3);
  }
  EXPECT_CL(recording.copy(values, values, 4, 12, 4));
  EXPECT_EQ(recording.enqueue(), CL_INVALID_OPERATION);
  EXPECT_CL(recording.finalise());
  EXPECT_EQ(recording.fill(values, 5, 0, 4), CL_INVALID_OPERATION);
  EXPECT_EQ(download(values), Ints(4));

  EXPECT_CL(recording.enqueue());
  EXPECT_EQ(download(values), (Ints{24, 4, 4, 4}));
  EXPECT_CL(recording.enqueue());
  EXPECT_EQ(download(values), (Ints{24, 20, 20, 20}));
}

TEST_F(CommandBuffers, UpdatesSpareReplaysThatAreAlreadyEnqueued) {
  cl_mem values = upload(Ints(3));
  cl_event gate = make(clCreateUserEvent, context);
  {
    const Recording recording(platform, queue);
    void *launch = recording.launch(makeKernel(kAdd, {values}), 1);
    EXPECT_CL(recording.finalise());
    EXPECT_EQ(recording.enqueue(), CL_INVALID_OPERATION) << "an argument is not set yet";

    cl_int n = 1;
    const LaunchSetting setting{1, sizeof n, &n};
    EXPECT_CL(recording.update({{.launch = launch, .argumentCount = 1, .arguments = &setting}}));
    EXPECT_CL(recording.enqueue(1, &gate));

    n = 10;
    const size_t two = 2;
    const LaunchSetting bad{7, sizeof n, &n};
    EXPECT_CL(recording.update({{.launch = launch, .argumentCount = 1, .arguments = &setting},
                                {.launch = launch, .global = &two}}));
    EXPECT_EQ(recording.update({{.launch = launch, .offset = &two},
                                {.launch = launch, .argumentCount = 1, .arguments = &bad}}),
              CL_INVALID_ARG_INDEX);
    EXPECT_CL(recording.enqueue());
  }
  EXPECT_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download(values), (Ints{12, 10, 0}));
}

TEST_F(CommandBuffers, RunManyTimesAtOnce) {
  cl_mem total = upload({0});
  cl_kernel kernel = makeKernel(R"(kernel void k(global int *total, local int *ids) {
    ids[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(total, ids[get_local_size(0) - 1 - get_local_id(0)]);
  })",
                                {total});
  EXPECT_CL(clSetKernelArg(kernel, 1, 4096, nullptr));
  cl_command_queue unordered = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Recording recording(platform, unordered);
  for (int count = 0; count < 10; ++count)
    recording.launch(kernel, 1024);
  EXPECT_CL(recording.finalise());
  for (int count = 0; count < 20; ++count)
    EXPECT_CL(recording.enqueue());
  EXPECT_CL(clFinish(unordered));
  EXPECT_EQ(download(total), Ints{10 * 20 * 1024});
}
