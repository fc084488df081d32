#include "compiler/cpu/item/waiting.h"

#include "compiler/cpu/common/atomics.h"
#include "compiler/cpu/common/runtime_calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// A few microseconds of polling, which most waits do not outlast.
constexpr unsigned kIterationsPerStall = 1024;

bool anyInstruction(const Loop &loop, function_ref<bool(const Instruction &)> predicate) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, predicate); });
}

/// Whether the access advances a counter that nothing in the loop takes back, as a semaphore would.
bool drawsTicket(const Instruction &access, const Loop &loop) {
  const auto *update = dyn_cast<AtomicRMWInst>(&access);
  if (!update || !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()))
    return false;
  const auto *amount = dyn_cast<Constant>(update->getValOperand());
  const Value *object = getUnderlyingObject(update->getPointerOperand(), 0);
  return !(amount && amount->isNullValue()) && !anyInstruction(loop, [&](const Instruction &other) {
    if (&other == update || !isa<AtomicRMWInst>(other))
      return false;
    const Value *otherObject = getUnderlyingObject(other.getOperand(0), 0);
    return otherObject == object || isa<Instruction>(otherObject) || isa<Instruction>(object);
  });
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
  const BasicBlock *latch = loop.getLoopLatch();
  const auto *branch = latch ? dyn_cast<BranchInst>(latch->getTerminator()) : nullptr;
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
    expected = withoutBitCast(phi->getIncomingValueForBlock(latch));
  const auto *load = dyn_cast<LoadInst>(expected);
  return exchangeBehind(expected) == exchange ||
         (load && loop.contains(load) &&
          load->getPointerOperand()->stripPointerCasts() ==
              exchange->getPointerOperand()->stripPointerCasts());
}

/// The instructions of a loop that help to decide when it ends.
class ExitSlice {
public:
  ExitSlice(const Loop &loop, const LoopInfo &loops) : loop_(loop), loops_(loops) {
    SmallVector<BasicBlock *> exiting;
    loop.getExitingBlocks(exiting);
    for (const BasicBlock *block : exiting) {
      members_.insert(block->getTerminator());
      if (block != loop.getHeader() && block != loop.getLoopLatch())
        addBranches();
    }
    for (size_t next = 0; next < members_.size(); ++next)
      addInputsOf(*members_[next]);
  }

  ArrayRef<const Instruction *> members() const { return members_.getArrayRef(); }

private:
  static bool isGroupsOwn(const Instruction &access) {
    return spaceOf(access) != AddressSpace::Global && spaceOf(access) != AddressSpace::Constant;
  }

  void addInputsOf(const Instruction &step) {
    for (const Value *operand : step.operands())
      if (!loop_.isLoopInvariant(operand))
        members_.insert(cast<Instruction>(operand));
    if (isa<PHINode>(step) && (step.getParent() != loop_.getHeader() || !loop_.getLoopLatch()))
      addBranches();
    if (isa<LoadInst>(step) && isGroupsOwn(step))
      addStores();
  }

  /// Whichever way a retry loop goes, it ends at the same place.
  void addBranches() {
    if (std::exchange(hasBranches_, true))
      return;
    for (const BasicBlock *block : loop_.blocks())
      if (const Loop &inner = *loops_.getLoopFor(block);
          inner.getExitingBlock() != block || !isRetryLoop(inner))
        members_.insert(block->getTerminator());
  }

  /// One work-item may poll for its group, and pass on what it saw through memory.
  void addStores() {
    if (std::exchange(hasStores_, true))
      return;
    addBranches();
    for (const BasicBlock *block : loop_.blocks())
      for (const Instruction &access : *block)
        if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access) && isGroupsOwn(access))
          members_.insert(&access);
  }

  const Loop &loop_;
  const LoopInfo &loops_;
  SetVector<const Instruction *> members_;
  bool hasBranches_ = false;
  bool hasStores_ = false;
};

bool mayWait(const Loop &loop, const LoopInfo &loops, Peers peers) {
  if (!anyInstruction(loop, [&](const Instruction &any) { return communicates(any, peers); }) ||
      isRetryLoop(loop))
    return false;
  // A fence has plain loads made again, and so turns them into polls.
  const bool isFenced =
      anyInstruction(loop, [](const Instruction &any) { return isa<FenceInst>(any); });
  const ExitSlice slice(loop, loops);
  return any_of(slice.members(), [&](const Instruction *step) {
    if (communicates(*step, peers))
      return !isa<StoreInst>(step) && !drawsTicket(*step, loop);
    return isFenced && isa<LoadInst>(step) && spaceOf(*step) == AddressSpace::Global;
  });
}

/// Returns the condition, at the top of the loop, under which it reports.
Instruction *countIterations(const Loop &loop) {
  BasicBlock *header = loop.getHeader();
  IRBuilder<> builder(header, header->begin());
  PHINode *done = builder.CreatePHI(builder.getInt32Ty(), 2, "spins");
  builder.SetInsertPoint(header->getFirstInsertionPt());
  Value *next = builder.CreateAdd(done, builder.getInt32(1));
  for (BasicBlock *from : predecessors(header))
    done->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
  return cast<Instruction>(builder.CreateIsNull(builder.CreateAnd(next, kIterationsPerStall - 1)));
}

} // namespace

bool maySpin(const LoopInfo &loops) {
  return any_of(loops.getLoopsInPreorder(),
                [&](const Loop *loop) { return mayWait(*loop, loops, Peers::Any); });
}

bool reportStalls(const ItemFunction &item) {
  const LoopInfo loops((DominatorTree(*item.function)));
  SmallVector<Instruction *> conditions;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (mayWait(*loop, loops, Peers::OutsideGroup))
      conditions.push_back(countIterations(*loop));
  for (Instruction *isDue : conditions) {
    IRBuilder<> builder(
        SplitBlockAndInsertIfThen(isDue, isDue->getNextNode(), false,
                                  MDBuilder(isDue->getContext()).createUnlikelyBranchWeights()));
    emitStallCall(builder, item.implicitInput({ImplicitValue::RuntimeCalls}));
  }
  return !conditions.empty();
}

} // namespace lanewise::cpu
