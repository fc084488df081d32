#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// A rough logarithm of how far a function's accesses to global memory move when `position` grows
/// by one. A size that is not known counts as large, so `x * n * n` moves further than `y * n`.
double spreadAlong(const llvm::Function &function, const llvm::Value &position);

} // namespace lanewise::cpu
