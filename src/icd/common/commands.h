// The commands that a host may either enqueue or record. Each function checks the parameters that
// the two calls share, which it takes in their order.
#pragma once

#include "runtime/command.h"
#include "runtime/kernel.h"
#include "runtime/queue.h"

namespace lanewise {

Ref<Command> copyBuffer(const Context &context, cl_mem source, cl_mem target, size_t sourceOffset,
                        size_t targetOffset, size_t size);
Ref<Command> copyBufferRect(const Context &context, cl_mem source, cl_mem target,
                            const size_t *sourceOrigin, const size_t *targetOrigin,
                            const size_t *region, size_t sourceRowPitch, size_t sourceSlicePitch,
                            size_t targetRowPitch, size_t targetSlicePitch);
Ref<Command> fillBuffer(const Context &context, cl_mem buffer, const void *pattern,
                        size_t patternSize, size_t offset, size_t size);

Ref<Command> copyImage(const Context &context, cl_mem source, cl_mem target,
                       const size_t *sourceOrigin, const size_t *targetOrigin,
                       const size_t *region);
Ref<Command> copyImageToBuffer(const Context &context, cl_mem image, cl_mem buffer,
                               const size_t *origin, const size_t *region, size_t offset);
Ref<Command> copyBufferToImage(const Context &context, cl_mem buffer, cl_mem image, size_t offset,
                               const size_t *origin, const size_t *region);
Ref<Command> fillImage(const Context &context, cl_mem image, const void *colour,
                       const size_t *origin, const size_t *region);

Ref<Command> copyShared(const Context &context, void *target, const void *source, size_t size);
Ref<Command> fillShared(const Context &context, void *start, const void *pattern,
                        size_t patternSize, size_t size);

/// It must have been built for the queue's device.
Kernel &kernelFor(const Queue &queue, cl_kernel handle);
NDRange readRange(cl_uint dimensions, const size_t *offset, const size_t *global,
                  const size_t *local);
/// Checks the range against the kernel's limits, and adds the local size that it may require.
NDRange fitRange(const Queue &queue, const Kernel &kernel, NDRange range);
Ref<Command> launchKernel(const Queue &queue, const Kernel &kernel, const Arguments &arguments,
                          const NDRange &range);

// As clSetKernelArg and its kin.
void setArgument(Arguments &arguments, cl_uint index, size_t size, const void *value);
void setSharedArgument(Arguments &arguments, cl_uint index, const void *address);
void setExecutionInfo(Arguments &arguments, cl_kernel_exec_info name, size_t size,
                      const void *value);

} // namespace lanewise
