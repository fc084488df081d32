// NVIDIA's driver API, loaded at run time so that nothing of CUDA is needed to build.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace lanewise::cuda {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// This machine has no NVIDIA driver, or no GPU for it.
struct Unavailable : Error {
  using Error::Error;
};

using DeviceAddress = uint64_t;
using Handle = void *;

/// One function of the driver. A call throws Error if the driver reports a failure.
template <typename... Parameters> class Call {
public:
  explicit Call(const char *name);
  void operator()(Parameters... arguments) const;
  /// Returns the driver's status, which is 0 for success.
  int attempt(Parameters... arguments) const { return function_(arguments...); }

private:
  const char *name_;
  int (*function_)(Parameters...);
};

struct Driver {
  Call<unsigned> init{"cuInit"};
  Call<int, const char **> getErrorName{"cuGetErrorName"};
  Call<int *, int> getDevice{"cuDeviceGet"};
  Call<char *, int, int> getDeviceName{"cuDeviceGetName"};
  Call<Handle *, int> retainContext{"cuDevicePrimaryCtxRetain"};
  Call<int> releaseContext{"cuDevicePrimaryCtxRelease_v2"};
  Call<Handle> setContext{"cuCtxSetCurrent"};
  Call<> synchronise{"cuCtxSynchronize"};
  Call<Handle *, const void *, unsigned, int *, void **> loadModule{"cuModuleLoadDataEx"};
  Call<Handle> unloadModule{"cuModuleUnload"};
  Call<Handle *, Handle, const char *> getFunction{"cuModuleGetFunction"};
  Call<Handle, int, int> setFunctionAttribute{"cuFuncSetAttribute"};
  Call<DeviceAddress *, size_t> allocate{"cuMemAlloc_v2"};
  Call<DeviceAddress> release{"cuMemFree_v2"};
  Call<DeviceAddress, const void *, size_t> upload{"cuMemcpyHtoD_v2"};
  Call<void *, DeviceAddress, size_t> download{"cuMemcpyDtoH_v2"};
  /// After the function: three group counts, three group sizes, shared bytes, stream, parameters.
  template <typename... Rest>
  using Launch = Call<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                      Handle, void **, Rest...>;
  Launch<void **> launch{"cuLaunchKernel"};
  /// Refuses a launch whose groups cannot all run at once.
  Launch<> launchTogether{"cuLaunchCooperativeKernel"};
};

/// Loads the driver on first use. Throws Unavailable.
const Driver &driver();

void *findDriverFunction(const char *name);
[[noreturn]] void throwDriverError(const char *function, int status);

template <typename... Parameters>
Call<Parameters...>::Call(const char *name)
    : name_(name), function_(reinterpret_cast<decltype(function_)>(findDriverFunction(name))) {}

template <typename... Parameters>
void Call<Parameters...>::operator()(Parameters... arguments) const {
  if (const int status = attempt(arguments...))
    throwDriverError(name_, status);
}

} // namespace lanewise::cuda
