#pragma once

#include "abi/runtime_calls.h"

namespace lanewise {

/// All but those that enqueue, which a DeviceQueue adds.
extern const RuntimeCalls kRuntimeCalls;

} // namespace lanewise
