// Making kernels and setting their arguments.

#include "runtime/kernel.h"

#include "abi/cl_lanewise.h"
#include "icd/entry.h"
#include "runtime/image.h"

#include <cstring>

using namespace lanewise;

namespace {

/// The host's pointer need not be aligned.
template <typename Handle> Handle readHandle(size_t size, const void *value) {
  require(size == sizeof(void *), CL_INVALID_ARG_SIZE);
  Handle handle = nullptr;
  if (value)
    std::memcpy(static_cast<void *>(&handle), value, size);
  return handle;
}

Memory &memoryFor(const Kernel &kernel, cl_mem handle) {
  Memory &memory = unwrap<Memory>(handle);
  require(&memory.context() == &kernel.program().context(), CL_INVALID_MEM_OBJECT);
  return memory;
}

void setBuffer(Kernel &kernel, cl_uint index, cl_mem handle) {
  Memory *buffer = handle ? &memoryFor(kernel, handle) : nullptr;
  require(!buffer || buffer->isBuffer(), CL_INVALID_MEM_OBJECT);
  kernel.setMemory(index, buffer);
}

void setImage(Kernel &kernel, cl_uint index, cl_mem handle) {
  const Argument &argument = kernel.manifest().arguments[index];
  Memory &image = memoryFor(kernel, handle);
  require(!image.isBuffer(), CL_INVALID_MEM_OBJECT);
  require(shapeOf(image.type()) == argument.imageShape, CL_INVALID_ARG_VALUE);
  const bool forbidsReads = (image.flags() & CL_MEM_WRITE_ONLY) != 0;
  const bool forbidsWrites = (image.flags() & CL_MEM_READ_ONLY) != 0;
  require(!(argument.access == AccessQualifier::ReadOnly && forbidsReads) &&
              !(argument.access == AccessQualifier::WriteOnly && forbidsWrites),
          CL_INVALID_ARG_VALUE);
  kernel.setMemory(index, &image);
}

void setArgument(Kernel &kernel, cl_uint index, size_t size, const void *value) {
  require(index < kernel.manifest().arguments.size(), CL_INVALID_ARG_INDEX);
  const Argument &argument = kernel.manifest().arguments[index];
  if (argument.kind != ArgumentKind::Pointer && argument.kind != ArgumentKind::Sampler)
    require((value == nullptr) == (argument.kind == ArgumentKind::LocalPointer),
            CL_INVALID_ARG_VALUE);
  switch (argument.kind) {
  case ArgumentKind::Value:
  case ArgumentKind::Struct:
    require(size == argument.size, CL_INVALID_ARG_SIZE);
    return kernel.setValue(index, value);
  case ArgumentKind::Pointer:
    return setBuffer(kernel, index, readHandle<cl_mem>(size, value));
  case ArgumentKind::LocalPointer:
    require(size != 0, CL_INVALID_ARG_SIZE);
    return kernel.setLocalBytes(index, size);
  case ArgumentKind::Image:
    return setImage(kernel, index, readHandle<cl_mem>(size, value));
  case ArgumentKind::Sampler: {
    const uint64_t bits = unwrap<Sampler>(readHandle<cl_sampler>(size, value)).kernelBits();
    return kernel.setValue(index, &bits);
  }
  }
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
    const Ref<Executable> executable = program.lastBuild().executable;
    require(bool(executable), CL_INVALID_PROGRAM_EXECUTABLE);
    if (kernels) {
      require(capacity >= executable->kernels().size(), CL_INVALID_VALUE);
      std::vector<Ref<Kernel>> made;
      for (const KernelCode &code : executable->kernels())
        made.push_back(make<Kernel>(program, code.manifest.name));
      for (Ref<Kernel> &kernel : made)
        *kernels++ = kernel.leak();
    }
    if (count)
      *count = executable->kernels().size();
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *status) {
  return create(status, [&] { return unwrap<Kernel>(kernel).clone(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retainHandle<Kernel>(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return releaseHandle<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  return guarded([&] { setArgument(unwrap<Kernel>(kernel), index, size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *address) {
  return guarded([&] {
    Kernel &kernel = unwrap<Kernel>(handle);
    require(index < kernel.manifest().arguments.size(), CL_INVALID_ARG_INDEX);
    require(kernel.manifest().arguments[index].kind == ArgumentKind::Pointer, CL_INVALID_ARG_VALUE);
    kernel.setSharedPointer(index, address);
  });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                           const void *value) {
  return guarded([&] {
    Kernel &kernel = unwrap<Kernel>(handle);
    require(value || size == 0, CL_INVALID_VALUE);
    switch (name) {
    // A kernel can reach all of the process's memory, whatever these say.
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      return require(size % sizeof(void *) == 0, CL_INVALID_VALUE);
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      return require(size == sizeof(cl_bool), CL_INVALID_VALUE);
    case CL_KERNEL_EXEC_INFO_STAGE_IN_ORIGIN_LANEWISE:
      kernel.executionInfo.stageInOrigin = readStageIn(size, value, 0);
      return;
    case CL_KERNEL_EXEC_INFO_STAGE_IN_SIZE_LANEWISE:
      kernel.executionInfo.stageInSize = readStageIn(size, value, 1);
      return;
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}
