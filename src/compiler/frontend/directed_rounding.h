#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// For a program that does not round to nearest. LLVM folds and rewrites arithmetic as if it did,
/// unless that arithmetic is written as constrained intrinsics, which few passes understand. This
/// leaves ordinary instructions instead, with an `llvm.arithmetic.fence` on each side.
void protectDirectedRounding(llvm::Module &module);

} // namespace lanewise
