#pragma once

#include "runtime/backend.h"

namespace lanewise {

/// One for each root device, the CPU's first. Tests link a list of their own.
std::vector<std::unique_ptr<Backend>> makeBackends();

} // namespace lanewise
