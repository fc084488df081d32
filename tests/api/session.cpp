#include "session.h"

#include <cstdlib>
#include <numeric>

bool eventually(const std::function<bool()> &condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

Ints sequence(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void Session::SetUp() {
  // Enough to share work out and to make sub-devices, on any machine.
  static const bool hasThreads = setenv("LANEWISE_THREADS", "4", 1) == 0;
  ASSERT_TRUE(hasThreads);
  ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
  ASSERT_EQ(info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "Lanewise");
  ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), CL_SUCCESS);
  const auto listen = [](const char *message, const void *, size_t, void *self) {
    auto *session = static_cast<Session *>(self);
    const std::lock_guard guard(session->mutex_);
    session->reports_ += message;
  };
  context = make(clCreateContext, nullptr, 1, &device, +listen, this);
  queue = makeQueue();
}

void Session::TearDown() {
  // In order of creation, which leaves it to each object to keep alive what it needs.
  for (const auto &release : releases_)
    release();
}

bool Session::isCpu() const {
  return (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

cl_command_queue Session::makeQueue(cl_command_queue_properties properties) {
  return make(clCreateCommandQueue, context, device, properties);
}

cl_program Session::makeProgram(const char *source) {
  return make(clCreateProgramWithSource, context, 1, &source, nullptr);
}

cl_kernel Session::makeKernel(const char *source, const std::vector<cl_mem> &buffers,
                              const char *options) {
  cl_program program = makeProgram(source);
  EXPECT_CL(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr))
      << info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  cl_kernel kernel = make(clCreateKernel, program, "k");
  for (cl_uint index = 0; index < buffers.size(); ++index)
    EXPECT_CL(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]));
  return kernel;
}

cl_mem Session::upload(Ints values, cl_mem_flags flags) {
  return make(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(cl_int),
              values.data());
}

Ints Session::download(cl_mem buffer) {
  const auto bytes = info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  Ints values(bytes / sizeof(cl_int));
  EXPECT_CL(
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
  return values;
}

cl_event Session::launch(cl_kernel kernel, size_t items, const std::vector<cl_event> &waitList,
                         cl_command_queue on) {
  cl_event event = nullptr;
  EXPECT_CL(clEnqueueNDRangeKernel(on ? on : queue, kernel, 1, nullptr, &items, nullptr,
                                   waitList.size(), waitList.empty() ? nullptr : waitList.data(),
                                   &event))
      << reports();
  return own(event);
}

cl_int Session::tryLaunch(cl_kernel kernel, size_t items, size_t groupItems) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &groupItems, 0, nullptr,
                                nullptr);
}

std::string Session::reports() {
  const std::lock_guard guard(mutex_);
  return reports_;
}
