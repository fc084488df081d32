// cl_khr_command_buffer 0.9.8, with mutable dispatch 0.9.5. Khronos has changed these interfaces
// since the oldest headers that we build with, so we declare what we need of them ourselves.
#pragma once

#include "icd/common/info_reply.h"

#include <string_view>

namespace lanewise {

/// Null for any other name.
void *findCommandBufferCall(std::string_view name);
/// Returns false if `name` is not one of the extensions' device queries.
bool describeCommandBuffers(cl_device_info name, const InfoReply &reply);

} // namespace lanewise
