#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Turns each store whose constant mask has at most `mostLanes` lanes into plain stores of the runs
/// between its gaps.
void splitGappedStores(llvm::Function &function, unsigned mostLanes);

} // namespace lanewise::cpu
