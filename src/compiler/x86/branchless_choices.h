#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// x86 chooses between floats or vectors by a branch, unless the condition is itself a vector. In a
/// loop of vector code, that branch splits the block and spills its masks, so this makes it a
/// blend.
void chooseWithoutBranches(llvm::Function &function);

} // namespace lanewise::cpu
