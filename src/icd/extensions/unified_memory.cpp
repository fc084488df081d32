// cl_intel_unified_shared_memory 1.1.0, and the call of cl_ext_buffer_device_address. On the CPU
// every kind of allocation is ordinary memory of the process, and any other memory may be used like
// it.

#include "icd/common/commands.h"
#include "icd/common/enqueue.h"
#include "icd/extensions/extensions.h"

#include <bit>

namespace lanewise {
namespace {

using Kind = SharedBlock::Kind;

constexpr cl_uint kMaxAlignment = 64 << 10;
constexpr cl_bitfield kPlacements =
    CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

cl_bitfield readFlags(const cl_mem_properties_intel *properties, Kind kind) {
  const cl_bitfield allowed =
      CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (kind == Kind::UnifiedShared ? kPlacements : 0);
  cl_bitfield flags = 0;
  readProperties(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    require(name == CL_MEM_ALLOC_FLAGS_INTEL && (value & ~allowed) == 0 &&
                (value & kPlacements) != kPlacements,
            CL_INVALID_PROPERTY);
    flags = value;
  });
  return flags;
}

template <Kind Type>
void *allocate(cl_context handle, cl_device_id deviceHandle,
               const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
               cl_int *status) {
  void *start = nullptr;
  setStatus(
      status, guarded([&] {
        Context &context = unwrap<Context>(handle);
        Device *device =
            deviceHandle || Type == Kind::UnifiedDevice ? &unwrap<Device>(deviceHandle) : nullptr;
        require(!device || context.has(*device), CL_INVALID_DEVICE);
        for (const Ref<Device> &each : context.devices())
          require(each->capabilities().sharedMemory != 0, CL_INVALID_OPERATION);
        require(std::popcount(alignment) <= 1 && alignment <= kMaxAlignment, CL_INVALID_VALUE);
        const cl_bitfield flags = readFlags(properties, Type);
        require(size != 0 && size <= context.maxAllocationBytes(), CL_INVALID_BUFFER_SIZE);
        start = context.allocateShared({.kind = Type, .device = device, .flags = flags}, size,
                                       alignment);
      }));
  return start;
}

void *allocateOnHost(cl_context context, const cl_mem_properties_intel *properties, size_t size,
                     cl_uint alignment, cl_int *status) {
  return allocate<Kind::UnifiedHost>(context, nullptr, properties, size, alignment, status);
}

std::optional<SharedBlock> findUnified(const Context &context, const void *address) {
  const std::optional<SharedBlock> block = context.shared().find(address);
  return block && block->isUnified() ? block : std::nullopt;
}

template <bool IsBlocking> cl_int freeUnified(cl_context handle, void *start) {
  return guarded([&] {
    Context &context = unwrap<Context>(handle);
    if (!start)
      return;
    const std::optional<SharedBlock> block = findUnified(context, start);
    require(block && block->bytes.data() == start, CL_INVALID_VALUE);
    if (IsBlocking)
      awaitUsers(context, block->bytes);
    context.shared().remove(start);
  });
}

cl_unified_shared_memory_type_intel typeOf(Kind kind) {
  switch (kind) {
  case Kind::UnifiedHost:
    return CL_MEM_TYPE_HOST_INTEL;
  case Kind::UnifiedDevice:
    return CL_MEM_TYPE_DEVICE_INTEL;
  case Kind::UnifiedShared:
    return CL_MEM_TYPE_SHARED_INTEL;
  default:
    return CL_MEM_TYPE_UNKNOWN_INTEL;
  }
}

cl_int getAllocationInfo(cl_context context, const void *address, cl_mem_info_intel name,
                         size_t capacity, void *out, size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const SharedBlock block =
        findUnified(unwrap<Context>(context), address).value_or(SharedBlock{});
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
      return reply.value<cl_unified_shared_memory_type_intel>(typeOf(block.kind));
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
      return reply.value<void *>(block.bytes.data());
    case CL_MEM_ALLOC_SIZE_INTEL:
      return reply.value<size_t>(block.bytes.size());
    case CL_MEM_ALLOC_DEVICE_INTEL:
      return reply.value<cl_device_id>(block.device);
    case CL_MEM_ALLOC_FLAGS_INTEL:
      return reply.value<cl_mem_alloc_flags_intel>(block.flags);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}

cl_int setDevicePointer(cl_kernel kernel, cl_uint index, cl_ulong address) {
  const cl_int status =
      clSetKernelArgSVMPointer(kernel, index, std::bit_cast<const void *>(address));
  // This call blames the index for an argument that is no global pointer.
  return status == CL_INVALID_ARG_VALUE ? CL_INVALID_ARG_INDEX : status;
}

cl_int enqueueFill(cl_command_queue queue, void *start, const void *pattern, size_t patternSize,
                   size_t size, cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return enqueueCommand(queue, waitCount, waitList, event, CL_COMMAND_MEMFILL_INTEL, fillShared,
                        start, pattern, patternSize, size);
}

cl_int enqueueSet(cl_command_queue queue, void *start, cl_int value, size_t size, cl_uint waitCount,
                  const cl_event *waitList, cl_event *event) {
  const auto byte = static_cast<cl_uchar>(value);
  return enqueueFill(queue, start, &byte, 1, size, waitCount, waitList, event);
}

cl_int enqueueCopy(cl_command_queue queue, cl_bool isBlocking, void *target, const void *source,
                   size_t size, cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    enqueue.submit(CL_COMMAND_MEMCPY_INTEL, copyShared(enqueue.context(), target, source, size),
                   isBlocking);
  });
}

cl_int enqueueMigration(cl_command_queue queue, const void *start, size_t /*size*/,
                        cl_mem_migration_flags flags, cl_uint waitCount, const cl_event *waitList,
                        cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(start != nullptr, CL_INVALID_VALUE);
    checkMigrationFlags(flags);
    enqueue.submit(CL_COMMAND_MIGRATEMEM_INTEL, nullptr);
  });
}

/// No advice has been defined, and none would help.
cl_int enqueueAdvice(cl_command_queue queue, const void *start, size_t /*size*/,
                     cl_mem_advice_intel /*advice*/, cl_uint waitCount, const cl_event *waitList,
                     cl_event *event) {
  return guarded([&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    require(start != nullptr, CL_INVALID_VALUE);
    enqueue.submit(CL_COMMAND_MEMADVISE_INTEL, nullptr);
  });
}

} // namespace

void *findUnifiedMemoryCall(std::string_view name) {
  return findCall(name, {{"clHostMemAllocINTEL", addressOf(allocateOnHost)},
                         {"clDeviceMemAllocINTEL", addressOf(allocate<Kind::UnifiedDevice>)},
                         {"clSharedMemAllocINTEL", addressOf(allocate<Kind::UnifiedShared>)},
                         {"clMemFreeINTEL", addressOf(freeUnified<false>)},
                         {"clMemBlockingFreeINTEL", addressOf(freeUnified<true>)},
                         {"clGetMemAllocInfoINTEL", addressOf(getAllocationInfo)},
                         {"clSetKernelArgMemPointerINTEL", addressOf(clSetKernelArgSVMPointer)},
                         {"clSetKernelArgDevicePointerEXT", addressOf(setDevicePointer)},
                         {"clEnqueueMemFillINTEL", addressOf(enqueueFill)},
                         {"clEnqueueMemsetINTEL", addressOf(enqueueSet)},
                         {"clEnqueueMemcpyINTEL", addressOf(enqueueCopy)},
                         {"clEnqueueMigrateMemINTEL", addressOf(enqueueMigration)},
                         {"clEnqueueMemAdviseINTEL", addressOf(enqueueAdvice)}});
}

bool describeUnifiedMemory(const Device &device, cl_device_info name, const InfoReply &reply) {
  constexpr cl_bitfield kAnyAccess = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                                     CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                                     CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                                     CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  if (name < CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL ||
      name > CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL)
    return false;
  const cl_device_svm_capabilities shared = device.capabilities().sharedMemory;
  if ((shared & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0)
    reply.value<cl_bitfield>(kAnyAccess);
  else
    reply.value<cl_bitfield>(
        shared != 0 && name <= CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
            ? CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
            : 0);
  return true;
}

} // namespace lanewise
