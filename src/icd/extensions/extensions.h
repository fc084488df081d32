// The extensions that have calls or device queries of their own.
#pragma once

#include "icd/common/info_reply.h"
#include "runtime/device.h"

#include <string_view>

namespace lanewise {

// Each returns null for any other name.
void *findCommandBufferCall(std::string_view name);
void *findUnifiedMemoryCall(std::string_view name);
void *findVariableCall(std::string_view name);

// Each returns false if `name` is not one of its queries.
bool describeCommandBuffers(cl_device_info name, const InfoReply &reply);
bool describeUnifiedMemory(const Device &device, cl_device_info name, const InfoReply &reply);
bool describeSpirV(const Device &device, cl_device_info name, const InfoReply &reply);

} // namespace lanewise
