#include "compiler/cpu/rounds.h"

#include "compiler/cpu/calculation.h"
#include "compiler/simd/access_groups.h"
#include "compiler/simd/addresses.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kRounds("rounds");

/// Every round repeats what comes before the loop.
constexpr unsigned kMostRepeatedInstructions = 48;

/// What each iteration adds to a phi, if that never changes.
Value *stepOf(PHINode &phi, const Loop &loop) {
  Value *next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  Value *step = nullptr;
  const bool adds = match(next, m_c_Add(m_Specific(&phi), m_Value(step))) ||
                    match(next, m_PtrAdd(m_Specific(&phi), m_Value(step)));
  return adds && !phi.getType()->isVectorTy() && loop.isLoopInvariant(step) ? step : nullptr;
}

bool isCounted(const Loop &loop) {
  return loop.isLoopSimplifyForm() && loop.getExitingBlock() == loop.getLoopLatch() &&
         isa<BranchInst>(loop.getLoopLatch()->getTerminator()) &&
         all_of(loop.getHeader()->phis(), [&](PHINode &phi) { return stepOf(phi, loop); });
}

/// Whether a store moves on, in each iteration, by about the data of a whole row of work-items. A
/// row that is no longer than a tile already runs in order.
bool leapsOverRow(Instruction &instruction, const Loop &loop, uint32_t row, const VariantKey &key) {
  auto *store = dyn_cast<StoreInst>(&instruction);
  if (!store || !loop.contains(store) || row <= kFusedRowMultiple)
    return false;
  const std::optional<int64_t> step = simd::stepPerIteration(
      simd::decomposeAddress(store->getPointerOperand(), key.smallBuffers), loop, key.smallBuffers);
  const uint64_t bytes = store->getDataLayout().getTypeStoreSize(getLoadStoreType(store));
  return static_cast<uint64_t>(2 * std::abs(step.value_or(0))) >= bytes * row;
}

/// Private memory would not last between rounds, and an atomic may wait for another work-item.
bool mayBeReordered(const Instruction &instruction) {
  return !isa<AllocaInst>(instruction) && !instruction.isVolatile() &&
         (!instruction.mayReadOrWriteMemory() || simd::isPlainAccess(instruction) ||
          simd::isHint(instruction));
}

bool mayBeRepeated(const Instruction &instruction, const ItemFunction &item,
                   const KernelManifest &manifest, const VariantKey &key) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  if (!load)
    return !instruction.mayReadOrWriteMemory() || simd::isHint(instruction);
  const auto *buffer = dyn_cast<llvm::Argument>(getUnderlyingObject(load->getPointerOperand()));
  const Input *input = buffer ? &item.inputs[buffer->getArgNo()] : nullptr;
  return key.disjointBuffers && input && input->kind == Input::Kind::Argument &&
         !manifest.arguments[input->index].isWritten;
}

bool suitsRounds(const ItemFunction &item, const KernelManifest &manifest, const VariantKey &key) {
  Function &function = *item.function;
  const LoopInfo loops((DominatorTree(function)));
  if (!key.globalSize || loops.getTopLevelLoops().size() != 1 || !isCounted(**loops.begin()))
    return false;
  const Loop &loop = **loops.begin();
  unsigned repeated = 0;
  bool leaps = false;
  for (Instruction &instruction : instructions(function)) {
    const bool isOutside = !loop.contains(&instruction);
    if (!mayBeReordered(instruction) ||
        (isOutside && !mayBeRepeated(instruction, item, manifest, key)))
      return false;
    repeated += isOutside;
    leaps |= leapsOverRow(instruction, loop, (*key.globalSize)[item.geometry.laneDimension], key);
  }
  return leaps && repeated <= kMostRepeatedInstructions;
}

/// A copy of the item function that knows, ahead of its loop, how the given round goes.
class LoopAtRound {
public:
  LoopAtRound(Function &item, const Twine &name)
      : function_(*CloneFunction(&item, copies_)), loops_(DominatorTree(function_)),
        loop_(**loops_.begin()), entering_(*loop_.getLoopPreheader()->getTerminator()),
        latch_(*cast<BranchInst>(loop_.getLoopLatch()->getTerminator())), builder_(&entering_) {
    function_.setName(name);
    for (PHINode &phi : loop_.getHeader()->phis()) {
      Value *step = stepOf(phi, loop_);
      Value *round = builder_.CreateZExtOrTrunc(function_.getArg(kRound), step->getType());
      counters_[&phi] = advance(phi.getIncomingValueForBlock(entering_.getParent()),
                                builder_.CreateMul(round, step));
    }
    goesOn_ = copyCalculation(latch_.getCondition(), builder_, [&](Value *value) {
      return loop_.isLoopInvariant(value) ? value : counters_.lookup(value);
    });
    if (goesOn_ && latch_.getSuccessor(0) != loop_.getHeader())
      goesOn_ = builder_.CreateNot(goesOn_);
  }

  Function &function() const { return function_; }
  /// False if the loop's end depends on more than its counters.
  bool isForeseeable() const { return goesOn_ != nullptr; }

  /// The report comes first, where a whole tile can be tested at once.
  void keepOneIteration() {
    for (PHINode &phi : make_early_inc_range(loop_.getHeader()->phis())) {
      phi.replaceAllUsesWith(counters_[&phi]);
      phi.eraseFromParent();
    }
    for (BasicBlock *successor : successors(&latch_))
      successor->removePredecessor(latch_.getParent());
    ReplaceInstWithInst(&latch_, ReturnInst::Create(function_.getContext()));
    Instruction *goingOn = nullptr;
    Instruction *leaving = nullptr;
    SplitBlockAndInsertIfThenElse(goesOn_, &entering_, &goingOn, &leaving);
    for (const auto &[place, field] : {std::pair(goingOn, offsetof(RoundReport, goesOn)),
                                       std::pair(leaving, offsetof(RoundReport, leaves))}) {
      builder_.SetInsertPoint(place);
      emitStateStore(builder_, builder_.getInt64(1), field);
    }
    removeUnreachableBlocks(function_);
  }

  void keepLaterIterations() {
    for (PHINode &phi : loop_.getHeader()->phis())
      phi.setIncomingValueForBlock(entering_.getParent(),
                                   advance(counters_[&phi], stepOf(phi, loop_)));
    ReplaceInstWithInst(SplitBlockAndInsertIfElse(goesOn_, &entering_, true),
                        ReturnInst::Create(function_.getContext()));
  }

private:
  Value *advance(Value *counter, Value *distance) {
    return counter->getType()->isPointerTy() ? builder_.CreatePtrAdd(counter, distance)
                                             : builder_.CreateAdd(counter, distance);
  }

  ValueToValueMapTy copies_;
  Function &function_;
  LoopInfo loops_;
  const Loop &loop_;
  Instruction &entering_;
  BranchInst &latch_;
  IRBuilder<> builder_;
  DenseMap<Value *, Value *> counters_;
  Value *goesOn_ = nullptr;
};

} // namespace

std::optional<RegionGraph> cutIntoRounds(const ItemFunction &item, const KernelManifest &manifest,
                                         const VariantKey &key) {
  if (key.footprint == Footprint::Small || !suitsRounds(item, manifest, key))
    return std::nullopt;
  LoopAtRound round(*item.function, "round");
  if (!round.isForeseeable()) {
    round.function().eraseFromParent();
    return std::nullopt;
  }
  kRounds.add();
  LoopAtRound rest(*item.function, "rest");
  round.keepOneIteration();
  rest.keepLaterIterations();
  return RegionGraph{.regions = {regionOf(round.function(), item), regionOf(rest.function(), item)},
                     .stateBytes = sizeof(RoundReport),
                     .runsInRounds = true};
}

} // namespace lanewise::cpu
