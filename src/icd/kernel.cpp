// Making kernels and setting their arguments.

#include "abi/cl_lanewise.h"
#include "icd/common/commands.h"
#include "icd/common/entry.h"
#include "runtime/image.h"

#include <cstring>

using namespace lanewise;

namespace {

/// Of cl_ext_buffer_device_address.
constexpr cl_kernel_exec_info kDevicePointersInfo = 0x5002;

/// The host's pointer need not be aligned.
template <typename Handle> Handle readHandle(size_t size, const void *value) {
  require(size == sizeof(void *), CL_INVALID_ARG_SIZE);
  Handle handle = nullptr;
  if (value)
    std::memcpy(static_cast<void *>(&handle), value, size);
  return handle;
}

Memory &memoryFor(const Arguments &arguments, cl_mem handle) {
  Memory &memory = unwrap<Memory>(handle);
  require(&memory.context() == &arguments.context(), CL_INVALID_MEM_OBJECT);
  return memory;
}

void setBuffer(Arguments &arguments, cl_uint index, cl_mem handle) {
  Memory *buffer = handle ? &memoryFor(arguments, handle) : nullptr;
  require(!buffer || buffer->isBuffer(), CL_INVALID_MEM_OBJECT);
  arguments.setMemory(index, buffer);
}

void setImage(Arguments &arguments, cl_uint index, cl_mem handle) {
  const Argument &argument = arguments.kernel().arguments[index];
  Memory &image = memoryFor(arguments, handle);
  require(image.isImage(), CL_INVALID_MEM_OBJECT);
  require(shapeOf(image.type()) == argument.imageShape, CL_INVALID_ARG_VALUE);
  const bool forbidsReads = (image.flags() & CL_MEM_WRITE_ONLY) != 0;
  const bool forbidsWrites = (image.flags() & CL_MEM_READ_ONLY) != 0;
  require(!(argument.access == AccessQualifier::ReadOnly && forbidsReads) &&
              !(argument.access == AccessQualifier::WriteOnly && forbidsWrites),
          CL_INVALID_ARG_VALUE);
  arguments.setMemory(index, &image);
}

std::vector<Arguments::Binding> readAddressedBuffers(const Context &context, size_t size,
                                                     const void *value) {
  require(size % sizeof(void *) == 0, CL_INVALID_VALUE);
  std::vector<Arguments::Binding> buffers;
  for (const void *address : std::span(static_cast<void *const *>(value), size / sizeof(void *)))
    if (const auto block = context.shared().find(address); block && block->buffer)
      buffers.push_back({.memory = block->buffer, .memoryLifetime = block->buffer->lifetime()});
  return buffers;
}

/// Up to three sizes; the rest are `unused`.
std::optional<Extent> readStageIn(size_t size, const void *value, uint64_t unused) {
  require(size % sizeof(size_t) == 0 && size <= sizeof(Extent), CL_INVALID_VALUE);
  if (size == 0)
    return std::nullopt;
  Extent extent{unused, unused, unused};
  std::memcpy(extent.data(), value, size);
  return extent;
}

} // namespace

void lanewise::setArgument(Arguments &arguments, cl_uint index, size_t size, const void *value) {
  require(index < arguments.kernel().arguments.size(), CL_INVALID_ARG_INDEX);
  const Argument &argument = arguments.kernel().arguments[index];
  if (argument.kind != ArgumentKind::Pointer && argument.kind != ArgumentKind::Sampler)
    require((value == nullptr) == (argument.kind == ArgumentKind::LocalPointer),
            CL_INVALID_ARG_VALUE);
  switch (argument.kind) {
  case ArgumentKind::Value:
  case ArgumentKind::Struct:
    require(size == argument.size, CL_INVALID_ARG_SIZE);
    return arguments.setValue(index, value);
  case ArgumentKind::Pointer:
    return setBuffer(arguments, index, readHandle<cl_mem>(size, value));
  case ArgumentKind::LocalPointer:
    return arguments.setLocalBytes(index, size);
  case ArgumentKind::Image:
    return setImage(arguments, index, readHandle<cl_mem>(size, value));
  case ArgumentKind::Pipe: {
    Memory &pipe = memoryFor(arguments, readHandle<cl_mem>(size, value));
    require(pipe.isPipe(), CL_INVALID_MEM_OBJECT);
    return arguments.setMemory(index, &pipe);
  }
  case ArgumentKind::Queue:
    require(unwrap<Queue>(readHandle<cl_command_queue>(size, value), CL_INVALID_DEVICE_QUEUE)
                .isOnDevice(),
            CL_INVALID_DEVICE_QUEUE);
    return arguments.setValue(index, value);
  case ArgumentKind::Sampler: {
    const uint64_t bits = unwrap<Sampler>(readHandle<cl_sampler>(size, value)).kernelBits();
    return arguments.setValue(index, &bits);
  }
  }
}

void lanewise::setSharedArgument(Arguments &arguments, cl_uint index, const void *address) {
  require(index < arguments.kernel().arguments.size(), CL_INVALID_ARG_INDEX);
  require(arguments.kernel().arguments[index].kind == ArgumentKind::Pointer, CL_INVALID_ARG_VALUE);
  arguments.setSharedPointer(index, address);
}

void lanewise::setExecutionInfo(Arguments &arguments, cl_kernel_exec_info name, size_t size,
                                const void *value) {
  require(value || size == 0, CL_INVALID_VALUE);
  switch (name) {
  // A kernel can reach all of the process's memory, whatever these say.
  case CL_KERNEL_EXEC_INFO_SVM_PTRS:
  case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    return require(size % sizeof(void *) == 0, CL_INVALID_VALUE);
  case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
  case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
  case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
  case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
    return require(size == sizeof(cl_bool), CL_INVALID_VALUE);
  case kDevicePointersInfo:
    arguments.executionInfo.addressedBuffers =
        readAddressedBuffers(arguments.context(), size, value);
    return;
  case CL_KERNEL_EXEC_INFO_STAGE_IN_ORIGIN_LANEWISE:
    arguments.executionInfo.stageInOrigin = readStageIn(size, value, 0);
    return;
  case CL_KERNEL_EXEC_INFO_STAGE_IN_SIZE_LANEWISE:
    arguments.executionInfo.stageInSize = readStageIn(size, value, 1);
    return;
  default:
    fail(CL_INVALID_VALUE);
  }
}

cl_kernel clCreateKernel(cl_program handle, const char *name, cl_int *status) {
  return create(status, [&] {
    Program &program = unwrap<Program>(handle);
    require(name != nullptr, CL_INVALID_VALUE);
    return make<Kernel>(program, name);
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel *kernels,
                                cl_uint *count) {
  return guarded([&] {
    Program &program = unwrap<Program>(handle);
    const std::vector<std::string> names = program.kernelNames();
    if (kernels) {
      require(capacity >= names.size(), CL_INVALID_VALUE);
      std::vector<Ref<Kernel>> made;
      for (const std::string &name : names)
        made.push_back(make<Kernel>(program, name));
      for (Ref<Kernel> &kernel : made)
        *kernels++ = kernel.leak();
    }
    if (count)
      *count = names.size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *status) {
  return create(status, [&] { return unwrap<Kernel>(kernel).clone(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainHandle<Kernel>(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return releaseHandle<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  return guarded([&] { setArgument(unwrap<Kernel>(kernel).arguments(), index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *address) {
  return guarded([&] { setSharedArgument(unwrap<Kernel>(handle).arguments(), index, address); });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                           const void *value) {
  return guarded([&] { setExecutionInfo(unwrap<Kernel>(handle).arguments(), name, size, value); });
}
