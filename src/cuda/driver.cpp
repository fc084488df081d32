#include "cuda/driver.h"

#include <fmt/format.h>

#include <dlfcn.h>

namespace lanewise::cuda {

const Driver &driver() {
  static const Driver functions;
  return functions;
}

void *findDriverFunction(const char *name) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = library ? dlsym(library, name) : nullptr;
  if (!function)
    throw Unavailable(dlerror());
  return function;
}

void throwDriverError(const char *function, int status) {
  const char *name = nullptr;
  driver().getErrorName.attempt(status, &name);
  throw Error(fmt::format("{} failed with {} ({})", function, name ? name : "an error", status));
}

} // namespace lanewise::cuda
