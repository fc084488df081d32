#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Turns each store with a constant mask into plain stores of the runs between its gaps. AVX2's
/// masked store is microcoded on AMD's CPUs, and takes longer than a store for each lane.
void splitGappedStores(llvm::Function &function);

} // namespace lanewise::cpu
