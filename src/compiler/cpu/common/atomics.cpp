#include "compiler/cpu/common/atomics.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::cpu {

AddressSpace spaceOf(const Instruction &access) {
  return static_cast<AddressSpace>(
      MemoryLocation::get(&access).Ptr->stripPointerCasts()->getType()->getPointerAddressSpace());
}

bool communicates(const Instruction &instruction, Peers peers) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return isa<FenceInst>(instruction);
  if (!instruction.isAtomic() && !instruction.isVolatile())
    return false;
  const AddressSpace space = spaceOf(instruction);
  return space != AddressSpace::Private && (peers == Peers::Any || space != AddressSpace::Local);
}

void unlockLocalAtomics(Function &function) {
  for (Instruction &access : make_early_inc_range(instructions(function))) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(access) || spaceOf(access) != AddressSpace::Local)
      continue;
    if (auto *update = dyn_cast<AtomicRMWInst>(&access))
      lowerAtomicRMWInst(update);
    else
      lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&access));
  }
}

} // namespace lanewise::cpu
