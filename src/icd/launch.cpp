// Enqueuing kernels.

#include "runtime/cpu/launch.h"

#include "icd/enqueue.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

using namespace lanewise;

namespace {

/// Keeps the products that number work-items and groups far from overflow.
constexpr uint64_t kMaxLaunchItems = uint64_t{1} << 60;

Kernel &kernelFor(const Queue &queue, cl_kernel handle) {
  Kernel &kernel = unwrap<Kernel>(handle);
  require(&kernel.program().context() == &queue.context(), CL_INVALID_CONTEXT);
  require(kernel.program().has(queue.device()), CL_INVALID_PROGRAM_EXECUTABLE);
  return kernel;
}

NDRange readRange(cl_uint dimensions, const size_t *offset, const size_t *global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  NDRange range{.dimensions = dimensions};
  for (cl_uint d = 0; d < dimensions; ++d) {
    range.global[d] = global ? global[d] : 0;
    range.offset[d] = offset ? offset[d] : 0;
    require(range.offset[d] <= SIZE_MAX - range.global[d], CL_INVALID_GLOBAL_OFFSET);
  }
  require(volume(range.global) <= kMaxLaunchItems, CL_INVALID_GLOBAL_WORK_SIZE);
  return range;
}

template <typename Triple> std::string spell(const Triple &size) {
  return fmt::format("{} x {} x {}", size[0], size[1], size[2]);
}

[[noreturn]] void refuse(const Kernel &kernel, cl_int code, const std::string &problem) {
  kernel.program().context().refuse(code,
                                    fmt::format("kernel '{}' {}", kernel.manifest().name, problem));
}

void checkLocalSize(const Kernel &kernel, const Extent &global, const Extent &local) {
  const KernelManifest &manifest = kernel.manifest();
  const auto refuseSize = [&](cl_int code, const std::string &reason) {
    refuse(kernel, code, fmt::format("cannot run in groups of {}: {}", spell(local), reason));
  };
  if (const auto &required = manifest.attributes.requiredGroupSize;
      required && !std::ranges::equal(local, *required))
    refuseSize(CL_INVALID_WORK_GROUP_SIZE, "it requires " + spell(*required));
  for (int d = 0; d < 3; ++d)
    if (local[d] == 0 || (manifest.requiresUniformGroups && global[d] % local[d] != 0))
      refuseSize(CL_INVALID_WORK_GROUP_SIZE, "they must divide the range, " + spell(global));
  if (volume(local) > maxGroupItems(manifest))
    refuseSize(std::ranges::max(local) > kMaxGroupItems ? CL_INVALID_WORK_ITEM_SIZE
                                                        : CL_INVALID_WORK_GROUP_SIZE,
               fmt::format("its limit is {} work-items", maxGroupItems(manifest)));
}

/// Empty if neither the host nor the kernel's source gives one.
std::optional<Extent> readLocalSize(const Kernel &kernel, const NDRange &range,
                                    const size_t *given) {
  const auto &required = kernel.manifest().attributes.requiredGroupSize;
  if (volume(range.global) == 0 || (!given && !required))
    return std::nullopt;
  Extent local{1, 1, 1};
  for (cl_uint d = 0; d < range.dimensions; ++d)
    local[d] = given ? given[d] : (*required)[d];
  checkLocalSize(kernel, range.global, local);
  return local;
}

void launch(const Enqueue &enqueue, Kernel &kernel, NDRange range, const size_t *local,
            cl_command_type type) {
  range.local = readLocalSize(kernel, range, local);
  if (kernel.localBytes() > kMaxLocalBytes)
    refuse(kernel, CL_OUT_OF_RESOURCES,
           fmt::format("needs {} bytes of local memory; the limit is {}", kernel.localBytes(),
                       kMaxLocalBytes));
  enqueue.submit(makeLaunch(enqueue.queue(), kernel, range, type));
}

} // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    Kernel &kernel = kernelFor(enqueue.queue(), handle);
    launch(enqueue, kernel, readRange(dimensions, offset, global), local,
           CL_COMMAND_NDRANGE_KERNEL);
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                     const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const size_t one = 1;
    launch(enqueue, kernelFor(enqueue.queue(), kernel), {}, &one, CL_COMMAND_TASK);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queueHandle, cl_kernel handle,
                                            cl_uint dimensions, const size_t *offset,
                                            const size_t *global, size_t *suggested) {
  return guarded([&] {
    const Queue &queue = unwrap<Queue>(queueHandle);
    const Kernel &kernel = kernelFor(queue, handle);
    require(std::ranges::all_of(kernel.bindings(), &Kernel::Binding::isSet),
            CL_INVALID_KERNEL_ARGS);
    const NDRange range = readRange(dimensions, offset, global);
    require(volume(range.global) != 0, CL_INVALID_GLOBAL_WORK_SIZE);
    require(suggested != nullptr, CL_INVALID_VALUE);
    const Extent local =
        suggestLocalSize(kernel.manifest(), range.global, queue.device().seats().count);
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
    std::vector<Ref<Memory>> buffers;
    for (cl_mem handle : optionalList(bufferCount, handles)) {
      const auto offset = static_cast<size_t>(static_cast<const std::byte *>(*places++) - original);
      require(saturatingAdd(offset, sizeof(void *)) <= size, CL_INVALID_VALUE);
      const void *address = buffers.emplace_back(enqueue.buffer(handle))->data();
      std::memcpy(&copy[offset], static_cast<const void *>(&address), sizeof address);
    }
    auto work = [function, copy = std::move(copy), buffers = std::move(buffers)]() mutable {
      function(copy.empty() ? nullptr : copy.data());
    };
    enqueue.submit(make<Action>(enqueue.queue(), CL_COMMAND_NATIVE_KERNEL, Action::kUnbounded,
                                std::move(work)));
  });
}
