// cl_khr_command_buffer 0.9.8, as a host declares it whose headers are older.
#pragma once

#include "session.h"

struct LaunchSetting {
  cl_uint index;
  size_t size;
  const void *value;
};

struct LaunchChange {
  void *launch;
  cl_uint argumentCount = 0;
  cl_uint sharedArgumentCount = 0;
  cl_uint infoCount = 0;
  cl_uint dimensions = 0;
  const LaunchSetting *arguments = nullptr;
  const LaunchSetting *sharedArguments = nullptr;
  const LaunchSetting *infos = nullptr;
  const size_t *offset = nullptr;
  const size_t *global = nullptr;
  const size_t *local = nullptr;
};

/// A mutable command buffer.
class Recording {
public:
  Recording(cl_platform_id platform, cl_command_queue queue) : platform_(platform) {
    const cl_properties isMutable[] = {0x1293, 2, 0};
    cl_int status = CL_SUCCESS;
    buffer_ = call<void *>("clCreateCommandBufferKHR", 1U, &queue, +isMutable, &status);
    EXPECT_CL(status);
  }
  Recording(const Recording &) = delete;
  Recording &operator=(const Recording &) = delete;
  ~Recording() { EXPECT_CL(call("clReleaseCommandBufferKHR", buffer_)); }

  /// Returns the handle for updates.
  void *launch(cl_kernel kernel, size_t items) const {
    void *handle = nullptr;
    EXPECT_CL(record("clCommandNDRangeKernelKHR", &handle, kernel, 1U, kNull, &items, kNull));
    return handle;
  }
  cl_int copy(cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset, size_t bytes) const {
    return record("clCommandCopyBufferKHR", nullptr, from, to, fromOffset, toOffset, bytes);
  }
  cl_int fill(cl_mem buffer, cl_uint value, size_t offset, size_t bytes) const {
    return record("clCommandFillBufferKHR", nullptr, buffer, &value, sizeof value, offset, bytes);
  }
  cl_int finalise() const { return call("clFinalizeCommandBufferKHR", buffer_); }
  cl_int update(const std::vector<LaunchChange> &changes) const {
    const std::vector<cl_uint> types(changes.size());
    std::vector<const void *> list;
    for (const LaunchChange &change : changes)
      list.push_back(&change);
    return call("clUpdateMutableCommandsKHR", buffer_, cl_uint(list.size()), types.data(),
                list.data());
  }
  cl_int enqueue(cl_uint waitCount = 0, const cl_event *waitList = nullptr,
                 cl_event *event = nullptr) const {
    return call("clEnqueueCommandBufferKHR", 0U, kNull, buffer_, waitCount, waitList, event);
  }

private:
  static constexpr void *kNull = nullptr;

  template <typename Result = cl_int, typename... Arguments>
  Result call(const char *name, Arguments... arguments) const {
    void *address = clGetExtensionFunctionAddressForPlatform(platform_, name);
    return invoke(reinterpret_cast<Result (*)(Arguments...)>(address), arguments...);
  }

  /// The types of the parameters differ from the driver's in name only.
  [[clang::no_sanitize("function")]] static auto invoke(auto function, auto... arguments) {
    return function(arguments...);
  }

  template <typename... Arguments>
  cl_int record(const char *name, void **handle, Arguments... arguments) const {
    return call(name, buffer_, kNull, kNull, arguments..., 0U, kNull, kNull, handle);
  }

  cl_platform_id platform_;
  void *buffer_;
};
