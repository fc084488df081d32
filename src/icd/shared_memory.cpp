// Shared virtual memory. On the CPU every kind is ordinary memory of the process.

#include "icd/common/commands.h"
#include "icd/common/enqueue.h"
#include "icd/common/memory_request.h"
#include "runtime/support/arithmetic.h"

#include <bit>

using namespace lanewise;

namespace {

constexpr cl_uint kMaxAlignment = 4096;

using FreeCallback = void (*)(cl_command_queue, cl_uint, void **, void *);

void freeVirtual(Context &context, const void *start) {
  if (const auto block = context.shared().find(start); block && !block->buffer)
    context.shared().remove(start);
}

} // namespace

Ref<Command> lanewise::copyShared(const Context & /*context*/, void *target, const void *source,
                                  size_t size) {
  return copyWithinDevice(hostOperand(target), hostOperand(source), {size, 1, 1});
}

Ref<Command> lanewise::fillShared(const Context & /*context*/, void *start, const void *pattern,
                                  size_t patternSize, size_t size) {
  const Pattern unit = readPattern(pattern, patternSize);
  require(reinterpret_cast<uintptr_t>(start) % patternSize == 0 && size % patternSize == 0,
          CL_INVALID_VALUE);
  return makeFill(hostOperand(start), unit, {size, 1, 1});
}

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  void *start = nullptr;
  guarded([&] {
    Context &context = unwrap<Context>(handle);
    const cl_svm_mem_flags grain = flags & ~kKernelAccessFlags;
    require(std::popcount(flags & kKernelAccessFlags) <= 1 &&
                (grain == 0 || (grain & ~CL_MEM_SVM_ATOMICS) == CL_MEM_SVM_FINE_GRAIN_BUFFER),
            CL_INVALID_VALUE);
    for (const Ref<Device> &device : context.devices())
      require(
          (device->capabilities().sharedMemory &
           (grain == 0 ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) != 0,
          CL_INVALID_VALUE);
    require(size != 0 && size <= context.maxAllocationBytes(), CL_INVALID_BUFFER_SIZE);
    require(std::popcount(alignment) <= 1 && alignment <= kMaxAlignment, CL_INVALID_VALUE);
    start = context.allocateShared({.kind = SharedBlock::Kind::Virtual}, size, alignment);
  });
  return start;
}

void clSVMFree(cl_context context, void *start) {
  guarded([&] { freeVirtual(unwrap<Context>(context), start); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **starts, FreeCallback callback,
                        void *userData, cl_uint waitCount, const cl_event *waitList,
                        cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const std::span<void *> given = optionalList(count, starts);
    auto work = [=, &context = enqueue.context(),
                 list = std::vector(given.begin(), given.end())]() mutable {
      if (callback)
        return callback(queue, count, list.data(), userData);
      for (const void *start : list)
        freeVirtual(context, start);
    };
    enqueue.submit(CL_COMMAND_SVM_FREE, makeHostCall(std::move(work), !callback));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool isBlocking, void *target,
                          const void *source, size_t size, cl_uint waitCount,
                          const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_SVM_MEMCPY, copyShared(enqueue.context(), target, source, size),
                   isBlocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *start, const void *pattern,
                           size_t patternSize, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_SVM_MEMFILL, fillShared,
                        start, pattern, patternSize, size);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool isBlocking, cl_map_flags flags, void *start,
                       size_t size, cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(start && size != 0, CL_INVALID_VALUE);
    checkMapFlags(flags);
    enqueue.submit(CL_COMMAND_SVM_MAP, nullptr, isBlocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *start, cl_uint waitCount,
                         const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(start != nullptr, CL_INVALID_VALUE);
    enqueue.submit(CL_COMMAND_SVM_UNMAP, nullptr);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **starts,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    requiredList(count, starts);
    for (cl_uint index = 0; index < count; ++index) {
      const auto *start = static_cast<const std::byte *>(starts[index]);
      require(start != nullptr, CL_INVALID_VALUE);
      if (const auto block = enqueue.context().shared().find(start); block && sizes)
        require(saturatingAdd(start - block->bytes.data(), sizes[index]) <= block->bytes.size(),
                CL_INVALID_VALUE);
    }
    checkMigrationFlags(flags);
    enqueue.submit(CL_COMMAND_SVM_MIGRATE_MEM, nullptr);
  });
}
