#include "runtime/cuda/library.h"

#include <fmt/format.h>

#include <dlfcn.h>

namespace lanewise::nvidia {

const Library &library() {
  static const Library functions;
  return functions;
}

void *findFunction(const char *name) {
  void *file = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = file ? dlsym(file, name) : nullptr;
  if (!function)
    throw Failure(CL_DEVICE_NOT_FOUND, dlerror());
  return function;
}

void throwFailure(const char *function, int status) {
  constexpr int kOutOfMemory = 2;
  const char *name = nullptr;
  library().errorName.attempt(status, &name);
  throw Failure(status == kOutOfMemory ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES,
                fmt::format("{} failed with {} ({})", function, name ? name : "an error", status));
}

} // namespace lanewise::nvidia
