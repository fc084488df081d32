#include "mock_driver.h"

#include <cstring>
#include <sstream>

using namespace lanewise::cuda;

MockDriver &lanewise::cuda::mockDriver() {
  static MockDriver state;
  return state;
}

namespace {

constexpr int kNotFound = 500;

/// A function's handle is the start of its name in the module's text.
int record(const char *entry, MockLaunch launch, void **parameters) {
  launch.kernel.assign(entry, std::strchr(entry, '('));
  std::istringstream declarations(std::string(entry, std::strchr(entry, ')')));
  for (std::string line; std::getline(declarations, line);) {
    if (line.find(".param") == std::string::npos)
      continue;
    const size_t array = line.find('[');
    const size_t bytes = array != std::string::npos
                             ? std::stoul(line.substr(array + 1))
                             : std::stoul(line.substr(line.find_first_of("0123456789"))) / 8;
    const auto *value = static_cast<const uint8_t *>(*parameters++);
    launch.parameters.emplace_back(value, value + bytes);
  }
  mockDriver().onLaunch(launch);
  return mockDriver().launchStatus;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned) { return mockDriver().initStatus; }
int cuDeviceGet(int *, int) { return 0; }
int cuDeviceGetName(char *, int, int) { return 0; }
int cuDevicePrimaryCtxRetain(void **, int) { return 0; }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxSetCurrent(void *) { return 0; }
int cuCtxSynchronize() { return 0; }
int cuFuncSetAttribute(void *, int, int) { return 0; }

int cuGetErrorName(int, const char **name) {
  *name = "CUDA_ERROR_MOCK";
  return 0;
}

int cuModuleLoadDataEx(std::string **module, const char *text, unsigned, int *, void **) {
  *module = new std::string(text);
  return 0;
}

int cuModuleUnload(std::string *module) {
  delete module;
  return 0;
}

int cuModuleGetFunction(const char **function, std::string *module, const char *name) {
  const std::string keyword = ".entry ";
  const size_t start = module->find(keyword + name + "(");
  if (start == std::string::npos)
    return kNotFound;
  *function = module->c_str() + start + keyword.size();
  return 0;
}

int cuMemAlloc_v2(char **address, size_t bytes) {
  *address = static_cast<char *>(std::memset(new char[bytes], 0xcd, bytes));
  ++mockDriver().liveBuffers;
  return 0;
}

int cuMemFree_v2(char *address) {
  delete[] address;
  --mockDriver().liveBuffers;
  return 0;
}

int cuMemcpyHtoD_v2(void *target, const void *source, size_t bytes) {
  std::memcpy(target, source, bytes);
  return 0;
}

int cuMemcpyDtoH_v2(void *target, const void *source, size_t bytes) {
  return cuMemcpyHtoD_v2(target, source, bytes);
}

int cuLaunchKernel(const char *entry, unsigned x, unsigned y, unsigned z, unsigned width,
                   unsigned height, unsigned depth, unsigned shared, void *, void **parameters,
                   void **) {
  return record(entry, {"", {x, y, z}, {width, height, depth}, shared, false, {}}, parameters);
}

int cuLaunchCooperativeKernel(const char *entry, unsigned x, unsigned y, unsigned z, unsigned width,
                              unsigned height, unsigned depth, unsigned shared, void *,
                              void **parameters) {
  return record(entry, {"", {x, y, z}, {width, height, depth}, shared, true, {}}, parameters);
}
}
// NOLINTEND(readability-identifier-naming)
