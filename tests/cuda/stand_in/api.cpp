// Stands in for NVIDIA's libcuda.so.1 in tests. It enforces the documented limits and gives the
// documented errors. Work is done at once, but a kernel's fault shows only in later calls.
//
// STAND_IN_GENERATION sets the GPU's major version, or 0 for no GPU. STAND_IN_LOG shows reasons.
// STAND_IN_SEED sets the order of warps, and STAND_IN_REORDER lets stores overtake each other.
// While the file that STAND_IN_HOLD names exists, no kernel is seen to end.
#include "ptx.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cstdio>
#include <cstring>
#include <mutex>

#include <unistd.h>

namespace {

constexpr std::array<uint32_t, 3> kMaxBlocks{INT32_MAX, 65535, 65535};
constexpr std::array<uint32_t, 3> kMaxThreads{1024, 1024, 64};
constexpr uint32_t kMaxSharedBytes = 99 << 10;
constexpr uint32_t kMaxParameterBytes = 32764;

std::mutex mutex;
/// After a kernel's fault, the context refuses everything.
int stickyStatus = 0;
thread_local int contextDepth = 0;

int generation() {
  const char *asked = std::getenv("STAND_IN_GENERATION");
  return asked ? std::stoi(asked) : 9;
}

void require(bool condition, const char *reason, int status = kInvalidValue) {
  if (!condition)
    throw Fault(status, reason);
}

int statusOf(const auto &work) {
  try {
    work();
    return 0;
  } catch (const Fault &fault) {
    if (std::getenv("STAND_IN_LOG"))
      std::fprintf(stderr, "stand-in: %s\n", fault.what());
    return fault.status;
  }
}

int inContext(const auto &work) {
  const std::lock_guard guard(mutex);
  if (contextDepth == 0)
    return kInvalidContext;
  return stickyStatus != 0 ? stickyStatus : statusOf(work);
}

template <typename T> int answer(T *out, std::type_identity_t<T> value) {
  *out = value;
  return 0;
}

int handleFor(void **out) {
  return inContext([&] { *out = &stickyStatus; });
}

void copy(uint64_t to, uint64_t from, size_t bytes) {
  if (bytes != 0)
    std::memmove(reachAnywhere(to, bytes), reachAnywhere(from, bytes), bytes);
}

void launch(const Kernel &kernel, Grid grid, void **parameters) {
  for (int axis = 0; axis < 3; ++axis)
    require(grid.blocks[axis] - 1 < kMaxBlocks[axis] && grid.threads[axis] - 1 < kMaxThreads[axis],
            "a size is out of range");
  require(grid.threads[0] * grid.threads[1] * grid.threads[2] <= kernel.maxThreads,
          "too many threads");
  require(kernel.requiredSize.empty() || std::ranges::equal(kernel.requiredSize, grid.threads),
          "not the required size");
  require(grid.dynamicBytes <= kernel.maxDynamicBytes, "too much shared memory");
  grid.parameters.resize(kernel.parameterBytes);
  for (const ParameterSlot &slot : kernel.parameters)
    std::memcpy(&grid.parameters[slot.offset], *parameters++, slot.bytes);
  // A GPU knows nothing of this thread's floating-point modes and flags.
  std::fenv_t hosts;
  std::fegetenv(&hosts);
  std::fesetenv(FE_DFL_ENV);
  stickyStatus = statusOf([&] { runGrid(kernel, grid); });
  std::fesetenv(&hosts);
}

struct PlaneEnd {
  size_t x, y;
  int type;
  void *host;
  uint64_t address;
  void *array;
  size_t pitch;
};

struct Plane {
  PlaneEnd from, to;
  size_t rowBytes, rows;
};

} // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names.
#pragma GCC visibility push(default)
extern "C" {

int cuGetErrorName(int status, const char **name) {
  static const std::map<int, const char *> kNames{
      {kInvalidValue, "CUDA_ERROR_INVALID_VALUE"},
      {kOutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"},
      {kNoDevice, "CUDA_ERROR_NO_DEVICE"},
      {kInvalidPtx, "CUDA_ERROR_INVALID_PTX"},
      {kIllegalAddress, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {kMisalignedAddress, "CUDA_ERROR_MISALIGNED_ADDRESS"},
      {kLaunchFailed, "CUDA_ERROR_LAUNCH_FAILED"}};
  return kNames.contains(status) ? answer(name, kNames.at(status)) : kInvalidValue;
}

int cuInit(unsigned /*flags*/) { return generation() == 0 ? kNoDevice : 0; }
int cuDeviceGetCount(int *count) { return answer(count, 1); }
int cuDeviceGet(int *device, int number) { return number == 0 ? answer(device, 0) : kInvalidValue; }
int cuDeviceTotalMem_v2(size_t *bytes, int /*device*/) { return answer(bytes, kMemoryBytes); }

int cuDeviceGetName(char *name, int capacity, int /*device*/) {
  std::snprintf(name, capacity, "Stand-in for an NVIDIA GPU");
  return 0;
}

int cuDeviceGetAttribute(int *value, int name, int /*device*/) {
  const std::map<int, int> known{{5, kMaxBlocks[0]}, {6, kMaxBlocks[1]},     {7, kMaxBlocks[2]},
                                 {13, 1'000'000},    {16, kMultiprocessors}, {38, 1 << 20},
                                 {75, generation()}};
  return known.contains(name) ? answer(value, known.at(name)) : kInvalidValue;
}

int cuDevicePrimaryCtxRetain(void **context, int /*device*/) { return answer(context, &mutex); }
int cuCtxSetCurrent(void *context) { return answer(&contextDepth, context ? 1 : 0); }
int cuCtxPushCurrent_v2(void * /*context*/) { return answer(&contextDepth, contextDepth + 1); }
int cuCtxPopCurrent_v2(void ** /*context*/) {
  return contextDepth == 0 ? kInvalidContext : answer(&contextDepth, contextDepth - 1);
}
int cuCtxSynchronize() {
  return inContext([] {});
}

int cuStreamCreate(void **stream, unsigned /*flags*/) { return handleFor(stream); }
int cuStreamSynchronize(void * /*stream*/) { return cuCtxSynchronize(); }
// A real launch would still be under way during these two.
int cuEventCreate(void **event, unsigned /*flags*/) {
  return contextDepth == 0 ? kInvalidContext : answer(event, &mutex);
}
int cuEventRecord(void * /*event*/, void * /*stream*/) {
  return contextDepth == 0 ? kInvalidContext : 0;
}
int cuEventSynchronize(void * /*event*/) {
  for (const char *path = std::getenv("STAND_IN_HOLD"); path && access(path, F_OK) == 0;)
    usleep(1000);
  return cuCtxSynchronize();
}
int cuEventDestroy_v2(void * /*event*/) { return 0; }

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  return inContext([&] { *address = allocateBlock(bytes, false); });
}
int cuMemHostAlloc(uint64_t *address, size_t bytes, unsigned /*flags*/) {
  return inContext([&] { *address = allocateBlock(bytes, true); });
}
int cuMemAllocManaged(uint64_t *address, size_t bytes, unsigned flags) {
  return cuMemHostAlloc(address, bytes, flags);
}
int cuMemFree_v2(uint64_t address) {
  return inContext([&] { require(freeBlock(address), "no such allocation"); });
}
int cuMemFreeHost(uint64_t address) { return cuMemFree_v2(address); }

int cuMemcpyAsync(uint64_t to, uint64_t from, size_t bytes, void * /*stream*/) {
  return inContext([&] { copy(to, from, bytes); });
}
int cuMemcpyHtoD_v2(uint64_t to, uint64_t from, size_t bytes) {
  return cuMemcpyAsync(to, from, bytes, nullptr);
}
int cuMemcpyDtoH_v2(uint64_t to, uint64_t from, size_t bytes) {
  return cuMemcpyAsync(to, from, bytes, nullptr);
}

int cuMemcpy2DAsync_v2(const Plane *plane, void * /*stream*/) {
  return inContext([&] {
    for (const PlaneEnd &end : {plane->from, plane->to})
      require(end.type == 4 && end.x == 0 && end.y == 0 && end.pitch >= plane->rowBytes &&
                  end.pitch <= INT32_MAX,
              "a bad plane");
    for (size_t row = 0; row < plane->rows; ++row)
      copy(plane->to.address + row * plane->to.pitch, plane->from.address + row * plane->from.pitch,
           plane->rowBytes);
  });
}

int cuModuleLoadDataEx(Module **module, const char *text, unsigned count, const int *options,
                       void **values) {
  return inContext([&] {
    try {
      *module = new Module(text);
      for (auto &[name, kernel] : (*module)->kernels) {
        require(kernel.staticSharedBytes <= kernel.maxDynamicBytes &&
                    kernel.parameterBytes <= kMaxParameterBytes,
                "a kernel is over a limit", kInvalidPtx);
        kernel.maxDynamicBytes -= kernel.staticSharedBytes;
      }
    } catch (const Fault &fault) {
      if (count == 2 && options[0] == 5 && options[1] == 6)
        std::snprintf(static_cast<char *>(values[0]), std::bit_cast<size_t>(values[1]), "%s",
                      fault.what());
      throw;
    }
  });
}

int cuModuleUnload(Module *module) {
  return inContext([&] { delete module; });
}

int cuModuleGetFunction(Kernel **kernel, Module *module, const char *name) {
  return module->kernels.contains(name) ? answer(kernel, &module->kernels[name]) : kNotFound;
}

int cuFuncSetAttribute(Kernel *kernel, int name, unsigned value) {
  return name == 8 && value <= kMaxSharedBytes - kernel->staticSharedBytes
             ? answer(&kernel->maxDynamicBytes, value)
             : kInvalidValue;
}

int cuLaunchKernel(Kernel *kernel, unsigned blocksX, unsigned blocksY, unsigned blocksZ,
                   unsigned threadsX, unsigned threadsY, unsigned threadsZ, unsigned sharedBytes,
                   void * /*stream*/, void **parameters, void ** /*extra*/) {
  return inContext([&] {
    launch(*kernel, {{blocksX, blocksY, blocksZ}, {threadsX, threadsY, threadsZ}, sharedBytes, {}},
           parameters);
  });
}

int cuLaunchCooperativeKernel(Kernel *kernel, unsigned blocksX, unsigned blocksY, unsigned blocksZ,
                              unsigned threadsX, unsigned threadsY, unsigned threadsZ,
                              unsigned sharedBytes, void *stream, void **parameters) {
  if (uint64_t{blocksX} * blocksY * blocksZ > kMultiprocessors)
    return kTooManyBlocks;
  return cuLaunchKernel(kernel, blocksX, blocksY, blocksZ, threadsX, threadsY, threadsZ,
                        sharedBytes, stream, parameters, nullptr);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
