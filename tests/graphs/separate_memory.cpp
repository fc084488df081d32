#include "devices.h"

namespace {

class SeparateMemory : public AllDevices {
protected:
  void SetUp() override {
    AllDevices::SetUp();
    mock = make(clCreateCommandQueue, context, devices[1], 0);
    moved();
  }

  using Bytes = std::pair<int64_t, int64_t>;

  /// Up and down, since the last call.
  Bytes moved() const {
    EXPECT_CL(clFinish(mock));
    return {mockCounters.uploadedBytes.exchange(0), mockCounters.downloadedBytes.exchange(0)};
  }

  cl_command_queue mock = nullptr;
};

} // namespace

TEST_F(SeparateMemory, OnlyStaleBytesTravel) {
  cl_mem out = make(clCreateBuffer, context, 0, 400, nullptr);
  cl_mem in = upload(Ints(100, 1));
  const cl_int zero = 0;
  EXPECT_CL(clEnqueueFillBuffer(mock, out, &zero, 4, 0, 400, 0, nullptr, nullptr));
  setArguments(out, in, 1);
  launch(kernel, 100, {}, mock);
  launch(kernel, 100, {}, mock);
  EXPECT_EQ(moved(), Bytes(400, 0));

  auto *mapped = static_cast<cl_int *>(
      clEnqueueMapBuffer(mock, out, CL_TRUE, CL_MAP_WRITE, 40, 8, 0, nullptr, nullptr, nullptr));
  EXPECT_EQ(std::exchange(mapped[1], 0), 8);
  EXPECT_CL(clEnqueueUnmapMemObject(mock, out, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(moved(), Bytes(0, 8));
  EXPECT_CL(clEnqueueMigrateMemObjects(mock, 1, &out, 0, 0, nullptr, nullptr));
  EXPECT_EQ(moved(), Bytes(8, 0));

  Ints expected(100, 8);
  expected[11] = 0;
  EXPECT_EQ(download(out), expected);
  EXPECT_EQ(download(in), Ints(100, 1));
  EXPECT_EQ(moved(), Bytes(0, 392));
}

TEST_F(SeparateMemory, CopiesEndWithTheirObject) {
  const int64_t before = mockCounters.allocations;
  cl_mem buffer = clCreateBuffer(context, 0, 4, nullptr, nullptr);
  EXPECT_CL(clEnqueueMigrateMemObjects(mock, 1, &buffer, 0, 0, nullptr, nullptr));
  EXPECT_EQ(moved(), Bytes(0, 0));
  EXPECT_EQ(mockCounters.allocations, before + 1);
  EXPECT_CL(clReleaseMemObject(buffer));
  EXPECT_EQ(mockCounters.allocations, before);
}

TEST_F(SeparateMemory, ALateFailureEndsItsReplayAndWhatWaitsForIt) {
  cl_mem values = upload({0});
  const Recording recording(platform, mock);
  EXPECT_CL(recording.fill(values, 1, 0, 4));
  setArguments(values, values, kFatalSalt);
  recording.launch(kernel, 1);
  EXPECT_CL(recording.fill(values, 2, 0, 4));
  EXPECT_CL(recording.finalise());
  cl_event replay = nullptr;
  EXPECT_CL(recording.enqueue(0, nullptr, &replay));
  cl_event dependent = launch(kernel, 1, {own(replay)});
  EXPECT_EQ(clWaitForEvents(1, &dependent), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(statusOf(replay), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(download(values), Ints{1});
}

TEST_F(SeparateMemory, EachDeviceHasItsOwnBuild) {
  cl_program program = makeProgram("kernel void k(global int *v) { *v = VALUE; }");
  const auto status = [&](cl_device_id on) {
    return info<cl_build_status>(clGetProgramBuildInfo, program, on, CL_PROGRAM_BUILD_STATUS);
  };
  EXPECT_CL(clBuildProgram(program, 1, &device, "-DVALUE=7", nullptr, nullptr));
  EXPECT_EQ(clBuildProgram(program, 1, &devices[1], "", nullptr, nullptr),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(status(device), CL_BUILD_SUCCESS);
  EXPECT_EQ(status(devices[1]), CL_BUILD_ERROR);
  EXPECT_EQ(status(devices[2]), CL_BUILD_NONE);

  cl_kernel built = make(clCreateKernel, program, "k");
  cl_mem value = upload({0});
  EXPECT_CL(clSetKernelArg(built, 0, sizeof(cl_mem), &value));
  EXPECT_EQ(clEnqueueTask(mock, built, 0, nullptr, nullptr), CL_INVALID_PROGRAM_EXECUTABLE);
  launch(built, 1);
  EXPECT_EQ(download(value), Ints{7});
}
