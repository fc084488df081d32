#include "compiler/cpu/atomics.h"

#include "abi/manifest.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

bool isPolling(const Instruction &access, const Loop &loop) {
  if (isa<FenceInst>(access) ||
      !(access.isAtomic() || (isa<LoadInst>(access) && access.isVolatile())))
    return false;
  // Drawing tickets from a counter makes progress on its own.
  if (const auto *update = dyn_cast<AtomicRMWInst>(&access)) {
    const auto *amount = dyn_cast<Constant>(update->getValOperand());
    if (is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) &&
        !(amount && amount->isNullValue()))
      return false;
  }
  // So does a retry with the value last seen, and a probe that moves on to another address.
  if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access))
    if (!loop.isLoopInvariant(exchange->getCompareOperand()))
      return false;
  return loop.isLoopInvariant(MemoryLocation::get(&access).Ptr);
}

bool decidesExit(const Instruction &access, const Loop &loop) {
  SetVector<const User *> reached;
  reached.insert(&access);
  for (size_t next = 0; next < reached.size(); ++next) {
    const auto *user = cast<Instruction>(reached[next]);
    if (user->isTerminator())
      return true;
    for (const User *later : user->users())
      if (loop.contains(cast<Instruction>(later)))
        reached.insert(later);
  }
  return false;
}

bool isRetryLoop(const Loop &loop) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &instruction) {
      return isa<AtomicCmpXchgInst>(instruction) && !isPolling(instruction, loop);
    });
  });
}

} // namespace

bool maySpin(const LoopInfo &loops) {
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    const bool retries = loop->isInnermost() && isRetryLoop(*loop);
    for (const BasicBlock *block : loop->blocks())
      for (const Instruction &access : *block)
        if (!(retries && isa<LoadInst>(access)) && isPolling(access, *loop) &&
            decidesExit(access, *loop))
          return true;
  }
  return false;
}

void unlockLocalAtomics(Function &function) {
  for (Instruction &access : make_early_inc_range(instructions(function))) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(access))
      continue;
    const Value *pointer = access.getOperand(0)->stripPointerCasts();
    if (pointer->getType()->getPointerAddressSpace() != static_cast<unsigned>(AddressSpace::Local))
      continue;
    if (auto *update = dyn_cast<AtomicRMWInst>(&access))
      lowerAtomicRMWInst(update);
    else
      lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&access));
  }
}

} // namespace lanewise::cpu
