#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Turns calls of the native_ functions into the approximate instructions of the GPU that `triple`
/// names. The built-in library's versions are polynomials, as CPUs need.
void lowerNativeMaths(llvm::Module &module, const llvm::Triple &triple, bool isRelaxed);

} // namespace lanewise
