#pragma once

#include "abi/variant.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Fully unrolls loops of known length where that lets the vectoriser do better: private arrays
/// become registers, and strides that change with each iteration become constants. Returns whether
/// it unrolled any, after which cleaning up may reveal more.
bool unrollLoops(llvm::Function &function, Effort effort);

struct Unrolling {
  /// Of an innermost loop.
  llvm::BasicBlock *header;
  unsigned count;
};

void unrollInPart(llvm::Function &function, llvm::ArrayRef<Unrolling> loops);

} // namespace lanewise::cpu
