// A fixture with a context and a queue on Lanewise's first device. It releases what a test makes.
#pragma once

#include "runtime/support/opencl.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#define EXPECT_CL(call) EXPECT_EQ(call, CL_SUCCESS)

using Ints = std::vector<cl_int>;
using Triple = std::array<size_t, 3>;

inline constexpr const char *kIncrement = "kernel void k(global int *v) { ++v[get_global_id(0)]; }";

/// The answer to a query, such as `info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT)`.
template <typename T, typename Query, typename... Arguments>
T info(Query query, Arguments... arguments) {
  size_t size = 0;
  EXPECT_CL(query(arguments..., 0, nullptr, &size));
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<char> text(size + 1);
    EXPECT_CL(query(arguments..., size, text.data(), nullptr));
    return text.data();
  } else {
    T value{};
    EXPECT_EQ(size, sizeof value);
    EXPECT_CL(query(arguments..., sizeof value, &value, nullptr));
    return value;
  }
}

/// The status of a call that makes an object, and is expected to fail.
template <typename Factory, typename... Arguments>
cl_int refusal(Factory factory, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(factory(arguments..., &status), nullptr);
  return status;
}

/// Polls without calling the driver. Gives up only after a time that means a hang.
bool eventually(const std::function<bool()> &condition);
cl_int statusOf(cl_event event);
Ints sequence(size_t count);

class Session : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  /// Calls a function that makes an object, expects success and releases the object at the end.
  template <typename Factory, typename... Arguments>
  auto make(Factory factory, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    auto object = factory(arguments..., &status);
    EXPECT_CL(status);
    return own(object);
  }

  cl_device_id own(cl_device_id object) { return releaseLater(object, clReleaseDevice); }
  cl_context own(cl_context object) { return releaseLater(object, clReleaseContext); }
  cl_command_queue own(cl_command_queue one) { return releaseLater(one, clReleaseCommandQueue); }
  cl_mem own(cl_mem object) { return releaseLater(object, clReleaseMemObject); }
  cl_sampler own(cl_sampler object) { return releaseLater(object, clReleaseSampler); }
  cl_program own(cl_program object) { return releaseLater(object, clReleaseProgram); }
  cl_kernel own(cl_kernel object) { return releaseLater(object, clReleaseKernel); }
  cl_event own(cl_event object) { return releaseLater(object, clReleaseEvent); }

  bool isCpu() const;
  cl_command_queue makeQueue(cl_command_queue_properties properties = 0);
  cl_program makeProgram(const char *source);
  /// The kernel named k, with `buffers` as its first arguments.
  cl_kernel makeKernel(const char *source, const std::vector<cl_mem> &buffers = {},
                       const char *options = "-cl-std=CL3.0");
  cl_mem upload(Ints values, cl_mem_flags flags = 0);
  Ints download(cl_mem buffer);

  /// Enqueues a range of one dimension, and returns the event.
  cl_event launch(cl_kernel kernel, size_t items, const std::vector<cl_event> &waitList = {},
                  cl_command_queue on = nullptr);
  cl_int tryLaunch(cl_kernel kernel, size_t items, size_t groupItems);
  /// What the context's callback has been told.
  std::string reports();

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

private:
  template <typename Handle> Handle releaseLater(Handle object, cl_int (*release)(Handle)) {
    const std::lock_guard guard(mutex_);
    releases_.emplace_back([=] { EXPECT_CL(release(object)); });
    return object;
  }

  std::mutex mutex_;
  std::vector<std::function<void()>> releases_;
  std::string reports_;
};
