// Sizes past which a part of the pipeline would take more than linear time, and code does without
// it. docs/compiler.md lists them.
#pragma once

#include "abi/variant.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Masks for so many blocks would take long to compile, and run slowly.
inline constexpr size_t kMostBlocksOnLanes = 3000;
/// In a whole module. Past this, quick code only tidies the functions that it calls.
inline constexpr unsigned kMostQuickInstructions = 30'000;

/// Whether LLVM's analysis of loops would take too long, as each is guarded by all before it.
bool hasTooManyLoops(llvm::Function &function);

/// Whether LLVM's usual register allocator would take too long.
bool isTooBranchyToOptimise(const llvm::Module &module, const VariantKey &key);

/// Instructions are selected and scheduled block by block, in a time that grows with the square.
void splitLongBlocks(llvm::Function &function, Effort effort);

} // namespace lanewise::cpu
