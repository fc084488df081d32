#pragma once

#include "runtime/backend.h"

namespace lanewise {

/// One for each NVIDIA GPU. Says on stderr why any is left out, since the user has asked for them.
std::vector<std::unique_ptr<Backend>> makeCudaBackends();

} // namespace lanewise
