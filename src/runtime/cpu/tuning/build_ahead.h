// While the host waits for the compiler, other cores build the kernels that it has created but not
// yet launched.
#pragma once

#include "runtime/cpu/tuning/variant_store.h"

namespace lanewise {

/// Notes a kernel that the host is likely to launch.
void expectLaunch(const std::shared_ptr<VariantStore> &store);

/// Starts on the expected kernels, and returns at once. For when the cache has proved cold.
/// A host's kernels tend to share a local size, so those that need one take this, or else wait.
void buildAhead(const std::optional<GroupSize> &localSize);

} // namespace lanewise
