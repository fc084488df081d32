#pragma once

#include "abi/manifest.h"
#include "compiler/kernel/call_graph.h"

namespace lanewise {

/// Traces each memory access in a kernel's reach back to an argument or a variable, across calls,
/// and records in the manifest what is read and written. An access that cannot be traced counts for
/// every argument that it might reach. Precise only once pointers are in registers (after SROA).
void traceResources(const Reach &reach, KernelManifest &manifest);

} // namespace lanewise
