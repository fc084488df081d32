#include "compiler/cpu/regions/rounds.h"

#include "abi/cpu_launch.h"
#include "compiler/cpu/common/atomics.h"
#include "compiler/cpu/common/calculation.h"
#include "compiler/kernel/collectives.h"
#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/analysis/addresses.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kRounds("rounds");
const Tally kCarryingRounds("carrying-rounds");

static_assert(kItemsPerRound >= kMaxGroupItems && kItemsPerRound >= kMostFusedRowItems);

/// Every round repeats what comes before the loop, and loads and stores what it carries.
constexpr unsigned kMostRepeatedInstructions = 48;
constexpr size_t kMostCarried = 8;

/// What each iteration adds to a phi, if that never changes.
Value *stepOf(PHINode &phi, const Loop &loop) {
  Value *next = phi.getIncomingValueForBlock(loop.getLoopLatch());
  Value *step = nullptr;
  const bool adds = match(next, m_c_Add(m_Specific(&phi), m_Value(step))) ||
                    match(next, m_PtrAdd(m_Specific(&phi), m_Value(step)));
  return adds && !phi.getType()->isVectorTy() && loop.isLoopInvariant(step) ? step : nullptr;
}

/// The phis that are no counters.
SmallVector<PHINode *> carriedBy(const Loop &loop) {
  return to_vector(make_pointer_range(make_filter_range(
      loop.getHeader()->phis(), [&](PHINode &phi) { return !stepOf(phi, loop); })));
}

SmallVector<BasicBlock *> blocksBefore(const Loop &loop) {
  return to_vector(inverse_depth_first(loop.getLoopPreheader()));
}

bool isLocalStore(const Instruction &instruction) {
  const auto *store = dyn_cast<StoreInst>(&instruction);
  return store && store->isSimple() && spaceOf(*store) == AddressSpace::Local;
}

/// Decides whether a loop suits rounds.
class Candidate {
public:
  Candidate(const Loop &loop, const ItemFunction &item, const KernelManifest &manifest,
            const VariantKey &key)
      : loop_(loop), item_(item), manifest_(manifest), key_(key), size_(*key.globalSize) {
    for (BasicBlock *block : loop.blocks())
      append_range(body_, make_pointer_range(*block));
  }

  bool suitsRounds(const LoopInfo &loops) const {
    if (!loop_.isLoopSimplifyForm() || loop_.getExitingBlock() != loop_.getLoopLatch() ||
        !isa<BranchInst>(loop_.getLoopLatch()->getTerminator()) || !mayKeepCarried() ||
        !all_of(body_, mayBeReordered) ||
        none_of(body_, [&](Instruction *access) { return leaps(*access); }))
      return false;
    size_t repeated = 0;
    for (const BasicBlock *block : blocksBefore(loop_)) {
      repeated += block->size();
      if (loops.getLoopFor(block) || repeated > kMostRepeatedInstructions ||
          !all_of(*block, [&](const Instruction &step) { return mayBeRepeated(step); }))
        return false;
    }
    return true;
  }

private:
  bool isOneRow() const { return size_[1] == 1 && size_[2] == 1; }

  /// The arrays are indexed by the global id.
  bool mayKeepCarried() const {
    const SmallVector<PHINode *> carried = carriedBy(loop_);
    return carried.empty() ||
           (isOneRow() && carried.size() <= kMostCarried &&
            (item_.geometry.localSize || item_.geometry.traversal == Traversal::Fused) &&
            none_of(carried,
                    [](const PHINode *phi) { return phi->getType()->isIntOrIntVectorTy(1); }));
  }

  /// Whether an access moves on, in each iteration, by about the data of a whole row of work-items.
  /// A row that is no longer than a tile already runs in order. Loads that several rows share, as
  /// in a matrix product, are better served by tiles.
  bool leaps(Instruction &access) const {
    const uint32_t row = size_[item_.geometry.laneDimension];
    if (row <= kFusedRowMultiple ||
        !(isa<StoreInst>(access) || (isa<LoadInst>(access) && isOneRow())))
      return false;
    const std::optional<int64_t> step = simd::stepPerIteration(
        simd::decomposeAddress(getLoadStorePointerOperand(&access), key_.smallBuffers), loop_,
        key_.smallBuffers);
    const uint64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    return static_cast<uint64_t>(2 * std::abs(step.value_or(0))) >= bytes * row;
  }

  /// Private and local memory would not last between rounds, and an atomic may wait for another
  /// work-item.
  static bool mayBeReordered(const Instruction *instruction) {
    if (!instruction->mayReadOrWriteMemory() || simd::isHint(*instruction))
      return !isa<AllocaInst>(instruction) && !asCollective(*instruction);
    return simd::isPlainAccess(*instruction) && !instruction->isVolatile() &&
           is_contained({AddressSpace::Global, AddressSpace::Constant}, spaceOf(*instruction));
  }

  /// Rounds leave out stores to local memory, which they never read.
  bool mayBeRepeated(const Instruction &instruction) const {
    if (isLocalStore(instruction))
      return true;
    if (!mayBeReordered(&instruction) || isa<StoreInst>(instruction))
      return false;
    const auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || none_of(body_, [](const Instruction *step) { return isa<StoreInst>(step); }))
      return true;
    const auto *buffer = dyn_cast<llvm::Argument>(getUnderlyingObject(load->getPointerOperand()));
    const Input *input = buffer ? &item_.inputs[buffer->getArgNo()] : nullptr;
    return key_.disjointBuffers && input && input->kind == Input::Kind::Argument &&
           !manifest_.arguments[input->index].isWritten;
  }

  const Loop &loop_;
  const ItemFunction &item_;
  const KernelManifest &manifest_;
  const VariantKey &key_;
  GroupSize size_;
  SmallVector<Instruction *> body_;
};

/// The loop of the item function, or of a copy, with what it is rewritten from.
class RoundLoop {
public:
  RoundLoop(BasicBlock &header, const ItemFunction &item)
      : item_(item), function_(*header.getParent()), loops_(DominatorTree(function_)),
        loop_(*loops_.getLoopFor(&header)), carried_(carriedBy(loop_)),
        entering_(*loop_.getLoopPreheader()->getTerminator()),
        latch_(*cast<BranchInst>(loop_.getLoopLatch()->getTerminator())), builder_(&entering_) {}

  /// Whether the loop goes on after this round's iteration. Null if that depends on more than its
  /// counters.
  Value *emitGoesOn() {
    const DenseMap<Value *, Value *> counters = emitCounters(function_.getArg(kRound));
    Value *condition = copyCalculation(latch_.getCondition(), builder_, [&](Value *value) {
      return loop_.isLoopInvariant(value) ? value : counters.lookup(value);
    });
    return condition && latch_.getSuccessor(0) != loop_.getHeader() ? builder_.CreateNot(condition)
                                                                    : condition;
  }

  SmallVector<uint64_t> reserveArrays(ScratchLayout &scratch) const {
    return map_to_vector(carried_, [&](const PHINode *phi) {
      const DataLayout &layout = function_.getDataLayout();
      return scratch.reserve(layout.getTypeAllocSize(phi->getType()) * kItemsPerRound,
                             layout.getABITypeAlign(phi->getType()).value());
    });
  }

  void keepOneRound(Value *goesOn, ArrayRef<uint64_t> arrays) {
    dropAllButPathToLoop();
    Value *round = function_.getArg(kRound);
    const SmallVector<Value *> places = emitPlaces(arrays);
    const SmallVector<Value *> starts =
        map_to_vector(carried_, [&](PHINode *phi) { return startOf(*phi); });
    DenseMap<Value *, Value *> values =
        emitCounters(builder_.CreateSub(round, ConstantInt::get(round->getType(), 1)));

    // The report comes first, where a whole tile can be tested at once.
    Instruction *goingOn = nullptr;
    Instruction *leaving = nullptr;
    SplitBlockAndInsertIfThenElse(goesOn, &entering_, &goingOn, &leaving);
    for (const auto &[place, field] : {std::pair(goingOn, offsetof(RoundReport, goesOn)),
                                       std::pair(leaving, offsetof(RoundReport, leaves))}) {
      builder_.SetInsertPoint(place);
      emitStateStore(builder_, builder_.getInt64(1), field);
    }

    builder_.SetInsertPoint(&entering_);
    Instruction *filled = SplitBlockAndInsertIfThen(builder_.CreateIsNull(round), &entering_, true);
    for (const auto [phi, place, start] : zip(carried_, places, starts)) {
      IRBuilder<>(filled).CreateStore(start, place);
      values[phi] = IRBuilder<>(&entering_).CreateLoad(phi->getType(), place);
      IRBuilder<>(&latch_).CreateStore(phi->getIncomingValueForBlock(latch_.getParent()), place);
    }
    returnAt(*filled);
    for (PHINode &phi : make_early_inc_range(loop_.getHeader()->phis())) {
      phi.replaceAllUsesWith(values.at(&phi));
      phi.eraseFromParent();
    }
    returnAt(latch_);
    removeUnreachableBlocks(function_);
  }

  void resumeAfterRounds(ArrayRef<uint64_t> arrays) {
    DenseMap<Value *, Value *> values = emitCounters(function_.getArg(kRound));
    for (const auto [phi, place] : zip(carried_, emitPlaces(arrays)))
      values[phi] = builder_.CreateLoad(phi->getType(), place);
    for (PHINode &phi : loop_.getHeader()->phis())
      phi.setIncomingValueForBlock(entering_.getParent(), values.at(&phi));
  }

private:
  Value *startOf(PHINode &phi) const { return phi.getIncomingValueForBlock(entering_.getParent()); }

  DenseMap<Value *, Value *> emitCounters(Value *iteration) {
    DenseMap<Value *, Value *> counters;
    for (PHINode &phi : loop_.getHeader()->phis())
      if (Value *step = stepOf(phi, loop_)) {
        Value *distance =
            builder_.CreateMul(builder_.CreateZExtOrTrunc(iteration, step->getType()), step);
        counters[&phi] = phi.getType()->isPointerTy()
                             ? builder_.CreatePtrAdd(startOf(phi), distance)
                             : builder_.CreateAdd(startOf(phi), distance);
      }
    return counters;
  }

  /// The work-items of a round have consecutive ids.
  SmallVector<Value *> emitPlaces(ArrayRef<uint64_t> arrays) {
    SmallVector<Value *> places;
    for (const auto [phi, array] : zip(carried_, arrays)) {
      Value *id = function_.getArg(kPositionX);
      if (item_.geometry.traversal == Traversal::Rows) {
        const auto *group = cast<llvm::Argument>(item_.implicitInput({ImplicitValue::GroupId}));
        id = builder_.CreateAdd(
            builder_.CreateMul(function_.getArg(group->getArgNo()), item_.emitLocalSize(0)), id);
      }
      places.push_back(builder_.CreateInBoundsGEP(
          phi->getType(),
          builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), function_.getArg(kKeptValues),
                                              array),
          builder_.CreateZExt(builder_.CreateAnd(id, kItemsPerRound - 1), builder_.getInt64Ty())));
    }
    return places;
  }

  void returnAt(Instruction &terminator) {
    for (BasicBlock *successor : successors(&terminator))
      successor->removePredecessor(terminator.getParent());
    ReplaceInstWithInst(&terminator, ReturnInst::Create(function_.getContext()));
  }

  void dropAllButPathToLoop() {
    const SmallVector<BasicBlock *> before = blocksBefore(loop_);
    auto *leave = BasicBlock::Create(function_.getContext(), "leave", &function_);
    IRBuilder<>(leave).CreateRetVoid();
    for (BasicBlock *block : before) {
      for (Instruction &step : make_early_inc_range(*block))
        if (isLocalStore(step))
          step.eraseFromParent();
      Instruction &terminator = *block->getTerminator();
      for (const unsigned index : seq(terminator.getNumSuccessors()))
        if (BasicBlock *next = terminator.getSuccessor(index);
            next != loop_.getHeader() && !is_contained(before, next)) {
          next->removePredecessor(block, true);
          terminator.setSuccessor(index, leave);
        }
    }
  }

  const ItemFunction &item_;
  Function &function_;
  LoopInfo loops_;
  const Loop &loop_;
  SmallVector<PHINode *> carried_;
  Instruction &entering_;
  BranchInst &latch_;
  IRBuilder<> builder_;
};

} // namespace

std::optional<Region> splitOffRounds(ItemFunction &item, const KernelManifest &manifest,
                                     const VariantKey &key) {
  if (key.footprint == Footprint::Small || !key.globalSize)
    return std::nullopt;
  const LoopInfo loops((DominatorTree(*item.function)));
  const auto found = find_if(loops, [&](const Loop *loop) {
    return Candidate(*loop, item, manifest, key).suitsRounds(loops);
  });
  if (found == loops.end())
    return std::nullopt;

  BasicBlock &header = *(*found)->getHeader();
  ValueToValueMapTy copies;
  Function &function = *CloneFunction(item.function, copies);
  function.setName("round");
  RoundLoop round(*cast<BasicBlock>(copies[&header]), item);
  Value *goesOn = round.emitGoesOn();
  if (!goesOn) {
    function.eraseFromParent();
    return std::nullopt;
  }
  const SmallVector<uint64_t> arrays = round.reserveArrays(item.scratch);
  (arrays.empty() ? kRounds : kCarryingRounds).add();
  round.keepOneRound(goesOn, arrays);
  RoundLoop(header, item).resumeAfterRounds(arrays);
  return regionOf(function, item);
}

} // namespace lanewise::cpu
