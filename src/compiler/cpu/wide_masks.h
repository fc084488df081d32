#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Passes masks from block to block as vectors of 32-bit lanes. Without mask registers, the code
/// generator would pack each into 16-bit lanes and unpack it again. Must follow the last
/// instcombine.
void widenMasksAcrossBlocks(llvm::Function &function);

} // namespace lanewise::cpu
