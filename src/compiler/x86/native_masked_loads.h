// AVX reads only the sign of each element of a mask, so LLVM 22 lets the other bits become
// anything. If that leaves a constant, it then takes any set bit for "true", and loads with no mask
// at all.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Turns each load under a variable mask into AVX's own intrinsics, which LLVM leaves alone.
void useNativeMaskedLoads(llvm::Function &function);

} // namespace lanewise::cpu
