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

bool readsSharedMemory(const Instruction &access) {
  return !isa<FenceInst, StoreInst>(access) &&
         (access.isAtomic() || (isa<LoadInst>(access) && access.isVolatile()));
}

/// Whether the access advances a counter that nothing in the loop takes back, as a semaphore would.
bool drawsTicket(const Instruction &access, const Loop &loop) {
  const auto *update = dyn_cast<AtomicRMWInst>(&access);
  if (!update || !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()))
    return false;
  const auto *amount = dyn_cast<Constant>(update->getValOperand());
  return !(amount && amount->isNullValue()) &&
         none_of(update->getPointerOperand()->users(), [&](const User *other) {
           return other != update && isa<AtomicRMWInst>(other) &&
                  loop.contains(cast<Instruction>(other));
         });
}

/// A probe that moves on to other addresses makes progress on its own.
bool isPolling(const Instruction &access, const Loop &loop) {
  return readsSharedMemory(access) && !drawsTicket(access, loop) &&
         loop.isLoopInvariant(MemoryLocation::get(&access).Ptr);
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

/// Whether counters alone say when the loop ends, whatever its body finds in memory.
bool isCounted(const Loop &loop) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  SetVector<const Instruction *> deciding;
  for (const BasicBlock *block : exiting) {
    if (block != loop.getHeader() && block != loop.getLoopLatch())
      return false;
    deciding.insert(block->getTerminator());
  }
  for (size_t next = 0; next < deciding.size(); ++next) {
    const Instruction *step = deciding[next];
    if (step->mayReadOrWriteMemory() ||
        (isa<PHINode>(step) && step->getParent() != loop.getHeader()))
      return false;
    for (const Value *operand : step->operands())
      if (!loop.isLoopInvariant(operand))
        deciding.insert(cast<Instruction>(operand));
  }
  return true;
}

const Value *withoutBitCast(const Value *value) {
  return isa<BitCastInst>(value) ? cast<BitCastInst>(value)->getOperand(0) : value;
}

const AtomicCmpXchgInst *exchangeBehind(const Value *value) {
  const auto *member = dyn_cast<ExtractValueInst>(withoutBitCast(value));
  return member ? dyn_cast<AtomicCmpXchgInst>(member->getAggregateOperand()) : nullptr;
}

/// Whether the loop goes round only when an exchange that expected the value last seen has failed.
/// Some lane then succeeds in each iteration.
bool isRetryLoop(const Loop &loop) {
  const auto *branch = dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  if (!loop.isInnermost() || !branch || branch->isUnconditional())
    return false;
  const AtomicCmpXchgInst *exchange = exchangeBehind(branch->getCondition());
  if (const auto *test = dyn_cast<CmpInst>(branch->getCondition()))
    for (const unsigned side : {0, 1})
      if (const AtomicCmpXchgInst *candidate = exchangeBehind(test->getOperand(side));
          candidate && withoutBitCast(test->getOperand(1 - side)) ==
                           withoutBitCast(candidate->getCompareOperand()))
        exchange = candidate;
  if (!exchange)
    return false;
  const Value *expected = withoutBitCast(exchange->getCompareOperand());
  if (const auto *phi = dyn_cast<PHINode>(expected); phi && phi->getParent() == loop.getHeader())
    expected = withoutBitCast(phi->getIncomingValueForBlock(loop.getLoopLatch()));
  return exchangeBehind(expected) == exchange ||
         (isa<LoadInst>(expected) && !loop.isLoopInvariant(expected));
}

} // namespace

bool maySpin(const LoopInfo &loops) {
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (isCounted(*loop))
      continue;
    for (const BasicBlock *block : loop->blocks())
      if (!isRetryLoop(*loops.getLoopFor(block)) && any_of(*block, [&](const Instruction &access) {
            return isPolling(access, *loop) && decidesExit(access, *loop);
          }))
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
