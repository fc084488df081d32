// Enqueuing kernels.

#include "icd/common/commands.h"
#include "icd/common/enqueue.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

using namespace lanewise;

namespace {

/// Keeps the products that number work-items and groups far from overflow.
constexpr uint64_t kMaxLaunchItems = uint64_t{1} << 60;

template <typename Triple> std::string spell(const Triple &size) {
  return fmt::format("{} x {} x {}", size[0], size[1], size[2]);
}

[[noreturn]] void refuse(const Kernel &kernel, cl_int code, const std::string &problem) {
  kernel.program().context().refuse(code,
                                    fmt::format("kernel '{}' {}", kernel.manifest().name, problem));
}

void checkLocalSize(const Device &device, const Kernel &kernel, const Extent &global,
                    const Extent &local) {
  const KernelManifest &manifest = *kernel.on(device)->manifest;
  const auto refuseSize = [&](cl_int code, const std::string &reason) {
    refuse(kernel, code, fmt::format("cannot run in groups of {}: {}", spell(local), reason));
  };
  if (const auto &required = manifest.attributes.requiredGroupSize;
      required && !std::ranges::equal(local, *required))
    refuseSize(CL_INVALID_WORK_GROUP_SIZE, "it requires " + spell(*required));
  for (int d = 0; d < 3; ++d)
    if (local[d] == 0 || (manifest.requiresUniformGroups && global[d] % local[d] != 0))
      refuseSize(CL_INVALID_WORK_GROUP_SIZE, "they must divide the range, " + spell(global));
  if (const uint32_t depth = device.capabilities().maxGroupDepth; local[2] > depth)
    refuseSize(CL_INVALID_WORK_ITEM_SIZE,
               fmt::format("its limit in depth is {} work-items", depth));
  if (const uint32_t limit = device.backend().limitsOf(manifest).groupItems; volume(local) > limit)
    refuseSize(std::ranges::max(local) > device.capabilities().maxGroupItems
                   ? CL_INVALID_WORK_ITEM_SIZE
                   : CL_INVALID_WORK_GROUP_SIZE,
               fmt::format("its limit is {} work-items", limit));
}

cl_int enqueueLaunch(cl_command_queue queue, cl_uint waitCount, const cl_event *waitList,
                     cl_event *event, cl_command_type type, cl_kernel handle, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Kernel &kernel = kernelFor(enqueue.queue(), handle);
    enqueue.submit(type, launchKernel(enqueue.queue(), kernel, kernel.arguments(),
                                      readRange(dimensions, offset, global, local)));
  });
}

} // namespace

Kernel &lanewise::kernelFor(const Queue &queue, cl_kernel handle) {
  Kernel &kernel = unwrap<Kernel>(handle);
  require(&kernel.program().context() == &queue.context(), CL_INVALID_CONTEXT);
  require(kernel.on(queue.device()) != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return kernel;
}

NDRange lanewise::readRange(cl_uint dimensions, const size_t *offset, const size_t *global,
                            const size_t *local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  NDRange range{.dimensions = dimensions};
  if (local)
    range.local = {1, 1, 1};
  for (cl_uint d = 0; d < dimensions; ++d) {
    range.global[d] = global ? global[d] : 0;
    range.offset[d] = offset ? offset[d] : 0;
    if (local)
      (*range.local)[d] = local[d];
    require(range.offset[d] <= SIZE_MAX - range.global[d], CL_INVALID_GLOBAL_OFFSET);
  }
  require(volume(range.global) <= kMaxLaunchItems, CL_INVALID_GLOBAL_WORK_SIZE);
  return range;
}

NDRange lanewise::fitRange(const Queue &queue, const Kernel &kernel, NDRange range) {
  const auto &required = kernel.on(queue.device())->manifest->attributes.requiredGroupSize;
  if (required && !range.local)
    std::copy_n(required->begin(), range.dimensions, range.local.emplace(Extent{1, 1, 1}).begin());
  if (volume(range.global) == 0)
    range.local.reset();
  if (range.local)
    checkLocalSize(queue.device(), kernel, range.global, *range.local);
  return range;
}

Ref<Command> lanewise::launchKernel(const Queue &queue, const Kernel &kernel,
                                    const Arguments &arguments, const NDRange &range) {
  const Device &device = queue.device();
  const Kernel::Instance &instance = *kernel.on(device);
  const NDRange fitted = fitRange(queue, kernel, range);
  if (const uint64_t bytes = saturatingAdd(instance.manifest->localBytes, arguments.localBytes());
      bytes > device.capabilities().localBytes)
    refuse(kernel, CL_OUT_OF_RESOURCES,
           fmt::format("needs {} bytes of local memory; the limit is {}", bytes,
                       device.capabilities().localBytes));
  LaunchRequest request{queue.context(), *instance.executable, *instance.manifest, arguments,
                        fitted};
  if (instance.manifest->usesDeviceQueue)
    if (const Ref<Queue> onDevice = Queue::defaultOn(queue.context(), device))
      request.defaultQueue = reinterpret_cast<uintptr_t>(onDevice->handle());
  return device.backend().prepareLaunch(request);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return enqueueLaunch(queue, waitCount, waitList, event, CL_COMMAND_NDRANGE_KERNEL, handle,
                       dimensions, offset, global, local);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                     const cl_event *waitList, cl_event *event) {
  const size_t one = 1;
  return enqueueLaunch(queue, waitCount, waitList, event, CL_COMMAND_TASK, kernel, 1, nullptr, &one,
                       &one);
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queueHandle, cl_kernel handle,
                                            cl_uint dimensions, const size_t *offset,
                                            const size_t *global, size_t *suggested) {
  return guarded([&] {
    const Queue &queue = unwrap<Queue>(queueHandle);
    const Kernel &kernel = kernelFor(queue, handle);
    require(kernel.arguments().areAllSet(), CL_INVALID_KERNEL_ARGS);
    const NDRange range = readRange(dimensions, offset, global, nullptr);
    require(volume(range.global) != 0, CL_INVALID_GLOBAL_WORK_SIZE);
    require(suggested != nullptr, CL_INVALID_VALUE);
    const Extent local = queue.device().backend().suggestLocalSize(
        *kernel.on(queue.device())->manifest, range.global);
    std::copy_n(local.begin(), dimensions, suggested);
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void *), void *arguments,
                             size_t size, cl_uint bufferCount, const cl_mem *handles,
                             const void **places, cl_uint waitCount, const cl_event *waitList,
                             cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(function && (arguments == nullptr) == (size == 0), CL_INVALID_VALUE);
    optionalList(bufferCount, places);
    const auto *original = static_cast<const std::byte *>(arguments);
    std::vector<std::byte> copy(original, original + size);
    std::vector<Need> needs;
    for (cl_mem handle : optionalList(bufferCount, handles)) {
      const auto offset = static_cast<size_t>(static_cast<const std::byte *>(*places++) - original);
      require(saturatingAdd(offset, sizeof(void *)) <= size, CL_INVALID_VALUE);
      Memory &buffer = bufferIn(enqueue.context(), handle);
      needs.push_back({buffer, buffer.whole(), Use::Update});
      const void *address = buffer.address();
      std::memcpy(&copy[offset], static_cast<const void *>(&address), sizeof address);
    }
    auto work = [function, copy = std::move(copy)]() mutable {
      function(copy.empty() ? nullptr : copy.data());
    };
    enqueue.submit(CL_COMMAND_NATIVE_KERNEL,
                   makeHostCall(std::move(work), false, std::move(needs)));
  });
}
