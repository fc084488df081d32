#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Turns each store whose constant mask has at most `mostLanes` lanes into plain stores of the runs
/// between its gaps.
void splitGappedStores(llvm::Function &function, unsigned mostLanes);

/// Tests the mask of each masked store, and makes a plain store if all lanes are on or, in memory
/// that only this thread can see, if any is.
void storeWholeVectors(llvm::Function &function);

} // namespace lanewise::cpu
