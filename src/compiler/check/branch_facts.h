#pragma once

#include "compiler/check/value_ranges.h"

namespace lanewise::check {

/// Restricts `ranges` by what the branch into `block` has shown. Returns steps of which one is
/// empty if that branch is never taken.
llvm::SmallVector<Step> learnFromBranch(llvm::BasicBlock &block, ValueRanges &ranges,
                                        const llvm::DominatorTree &dominators);

} // namespace lanewise::check
