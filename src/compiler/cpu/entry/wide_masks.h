#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Combines masks, and passes them from block to block, as vectors whose lanes are as wide as the
/// data's. Without mask registers, the code generator would pack each into narrower lanes and
/// unpack it again. Must follow the last instcombine.
void widenMasks(llvm::Function &function);

} // namespace lanewise::cpu
