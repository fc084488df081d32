#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Gives images, samplers and events the pointer types that SPIR 1.2 had for them, in place of
/// LLVM's target types, which only the SPIR-V back end understands.
void replaceOpaqueTypes(llvm::Module &module);

} // namespace lanewise
