#pragma once

#include "runtime/backend.h"

namespace lanewise {

/// With all the threads of the pool.
std::unique_ptr<Backend> makeCpuBackend();

} // namespace lanewise
