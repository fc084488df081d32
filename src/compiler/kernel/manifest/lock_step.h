#pragma once

#include "compiler/kernel/call_graph.h"

namespace lanewise {

/// Whether a volatile load from local memory may follow a volatile store to another place there,
/// with no barrier between. GPU code does that among the work-items of a warp. Runs after
/// lowerGroupFunctions.
bool expectsLockStep(const Reach &reach);

} // namespace lanewise
