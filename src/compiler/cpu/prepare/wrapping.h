#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Makes signed arithmetic wrap, as the hashes of many kernels expect. LLVM would otherwise turn
/// `x * n > 0` into `x > 0` in just the variants that know `n`. Arithmetic that leads to an address
/// or ends a loop is still assumed not to overflow, which is where that assumption pays.
void wrapSignedOverflow(llvm::Function &function);

} // namespace lanewise::cpu
