#pragma once

#include "abi/float_mode.h"

#include <llvm/IR/Module.h>

namespace lanewise {

/// For a program whose mode is not the default. Clang folds arithmetic in the default mode unless
/// it writes constrained intrinsics, which few passes understand, so this makes ordinary
/// instructions of them. LLVM folds those with the right denormals but always rounds to nearest, so
/// under directed rounding they get an `llvm.arithmetic.fence` on each side.
void protectFloatMode(llvm::Module &module, const FloatMode &mode);

} // namespace lanewise
