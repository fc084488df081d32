#include "compiler/arm/memory_order.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise {

void fitMemoryOrderToArm(Function &function) {
  const SyncScope::ID group = function.getContext().getOrInsertSyncScopeID("workgroup");
  for (Instruction &instruction : instructions(function)) {
    if (auto *fence = dyn_cast<FenceInst>(&instruction); fence && fence->getSyncScopeID() == group)
      fence->setSyncScopeID(SyncScope::SingleThread);
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction);
        update && update->getOrdering() == AtomicOrdering::Monotonic)
      update->setOrdering(AtomicOrdering::AcquireRelease);
  }
}

} // namespace lanewise
