#pragma once

#include "abi/variant.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Fully unrolls loops of known length where that lets the vectoriser do better: private arrays
/// become registers, and strides that change with each iteration become constants. Returns whether
/// it unrolled any, after which cleaning up may reveal more.
bool unrollLoops(llvm::Function &function, Effort effort);

/// Unrolls the innermost loops that start at `headers` by `count`.
void unrollInPart(llvm::Function &function, llvm::ArrayRef<llvm::BasicBlock *> headers,
                  unsigned count);

} // namespace lanewise::cpu
