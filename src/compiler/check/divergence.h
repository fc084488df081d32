#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise::check {

/// The work-group barriers and collectives that only part of a group might reach.
llvm::SmallVector<llvm::CallInst *> findDivergentBarriers(llvm::Function &kernel);

} // namespace lanewise::check
