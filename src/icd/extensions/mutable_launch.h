// Recording launches in a command buffer, and updating them.
#pragma once

#include "runtime/command_buffer.h"

namespace lanewise {

/// The offset, the global and local sizes, the arguments and the execution info.
inline constexpr cl_bitfield kAllUpdatableFields = 0x1f;
inline constexpr cl_bitfield kAssertsNoMoreGroups = 1;

/// Returns the command's position.
uint32_t recordLaunch(CommandBuffer &buffer, const cl_properties *properties, cl_kernel kernel,
                      const NDRange &range, _cl_mutable_command_khr **handle);

cl_int updateMutableCommands(_cl_command_buffer_khr *handle, cl_uint count, const cl_uint *types,
                             const void **configurations);
cl_int getMutableCommandInfo(_cl_mutable_command_khr *handle, cl_uint name, size_t capacity,
                             void *out, size_t *size);

} // namespace lanewise
