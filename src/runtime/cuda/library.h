// NVIDIA's driver library, loaded at run time so that nothing of CUDA is needed to build.
#pragma once

#include "runtime/support/error.h"

#include <cstddef>
#include <string>

namespace lanewise::nvidia {

using Handle = void *;

struct Failure : ClError {
  Failure(cl_int code, std::string reason) : ClError(code), reason(std::move(reason)) {}
  std::string reason;
};

void *findFunction(const char *name);
[[noreturn]] void throwFailure(const char *function, int status);

/// One function of the library. A call throws Failure unless it succeeds.
template <typename... Parameters> class Call {
public:
  explicit Call(const char *name)
      : name_(name), function_(reinterpret_cast<decltype(function_)>(findFunction(name))) {}

  void operator()(Parameters... arguments) const {
    if (const int status = attempt(arguments...))
      throwFailure(name_, status);
  }
  int attempt(Parameters... arguments) const { return function_(arguments...); }

private:
  const char *name_;
  int (*function_)(Parameters...);
};

/// CUDA_MEMCPY2D.
struct PlaneCopy {
  struct End {
    size_t x = 0;
    size_t y = 0;
    /// CU_MEMORYTYPE_UNIFIED: the address tells whose memory it is.
    int type = 4;
    const void *host = nullptr;
    const void *address;
    Handle array = nullptr;
    size_t pitch;
  };

  End from;
  End to;
  size_t rowBytes;
  size_t rows;
};

/// A device's address is passed as a pointer, which has the size of CUdeviceptr.
struct Library {
  Call<int, const char **> errorName{"cuGetErrorName"};
  Call<unsigned> initialise{"cuInit"};
  Call<int *> countDevices{"cuDeviceGetCount"};
  Call<int *, int> getDevice{"cuDeviceGet"};
  Call<char *, int, int> deviceName{"cuDeviceGetName"};
  Call<int *, int, int> deviceAttribute{"cuDeviceGetAttribute"};
  Call<size_t *, int> deviceBytes{"cuDeviceTotalMem_v2"};
  Call<Handle *, int> retainContext{"cuDevicePrimaryCtxRetain"};
  Call<Handle> pushContext{"cuCtxPushCurrent_v2"};
  Call<Handle *> popContext{"cuCtxPopCurrent_v2"};

  Call<Handle *, unsigned> createStream{"cuStreamCreate"};
  Call<Handle> awaitStream{"cuStreamSynchronize"};
  Call<Handle *, unsigned> createEvent{"cuEventCreate"};
  Call<Handle, Handle> recordEvent{"cuEventRecord"};
  Call<Handle> awaitEvent{"cuEventSynchronize"};
  Call<Handle> destroyEvent{"cuEventDestroy_v2"};

  Call<std::byte **, size_t> allocate{"cuMemAlloc_v2"};
  Call<std::byte **, size_t, unsigned> allocateManaged{"cuMemAllocManaged"};
  Call<std::byte **, size_t, unsigned> allocatePinned{"cuMemHostAlloc"};
  Call<std::byte *> free{"cuMemFree_v2"};
  Call<std::byte *> freePinned{"cuMemFreeHost"};
  Call<void *, const void *, size_t, Handle> copy{"cuMemcpyAsync"};
  Call<const PlaneCopy *, Handle> copyPlane{"cuMemcpy2DAsync_v2"};

  Call<Handle *, const void *, unsigned, int *, void **> loadModule{"cuModuleLoadDataEx"};
  Call<Handle> unloadModule{"cuModuleUnload"};
  Call<Handle *, Handle, const char *> getFunction{"cuModuleGetFunction"};
  Call<Handle, int, int> setFunctionAttribute{"cuFuncSetAttribute"};
  /// After the function: three group counts, three group sizes, shared bytes, stream, parameters.
  template <typename... Rest>
  using Start = Call<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                     Handle, void **, Rest...>;
  Start<void **> launch{"cuLaunchKernel"};
  /// Refuses a launch whose groups cannot all run at once.
  Start<> launchTogether{"cuLaunchCooperativeKernel"};
};

/// Loads it on first use.
const Library &library();

} // namespace lanewise::nvidia
