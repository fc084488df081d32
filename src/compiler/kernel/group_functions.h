// Barriers, work-group functions and sub-group functions in terms of typed collectives.
#pragma once

#include "compiler/kernel/builtin_calls.h"

namespace lanewise {

bool isGroupFunction(const BuiltinName &builtin);

/// Covers core OpenCL C, the extensions for sub-groups and grid_barrier().
void lowerGroupFunctions(llvm::Module &module);

} // namespace lanewise
