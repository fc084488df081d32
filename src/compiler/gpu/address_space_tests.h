#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Lowers to_global, to_local, to_private and get_fence in a module for AMD or NVIDIA, whose
/// hardware can tell where a generic pointer points.
void lowerAddressSpaceTests(llvm::Module &module);

} // namespace lanewise
