#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Whether some loop may wait for another work-item to change memory. Lanes in lockstep would wait
/// for ever, because the one that holds the lock cannot go on until all have left the loop.
bool maySpin(const llvm::LoopInfo &loops);

/// One thread runs the whole group, so atomics on local memory need no lock.
void unlockLocalAtomics(llvm::Function &function);

} // namespace lanewise::cpu
