#pragma once

#include "runtime/device.h"

namespace lanewise {

/// Root devices. Throws CL_INVALID_DEVICE_TYPE.
std::vector<Ref<Device>> devicesOfType(cl_device_type type);

/// Those that would cut the device into several parts.
cl_device_affinity_domain affinityDomainsOf(const Device &device);
bool isPartitionable(const Device &device);

} // namespace lanewise
