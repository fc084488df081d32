// Before its loop, a row looks ahead at the outer loop's next iteration. If both rows are long, a
// joint loop takes both nearly to the end of the shorter. Each row then resumes from there
// in the original loop, and in its own iteration, so no store moves.
#include "compiler/cpu/entry/paired_rows.h"

#include "compiler/cpu/common/calculation.h"
#include "compiler/cpu/common/prefetch.h"
#include "compiler/support/loop_analyses.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <deque>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kPairedRows("paired-rows");

/// A longer body keeps the CPU busy while it waits.
constexpr size_t kMostInstructions = 24;
/// The CPU overlaps shorter rows by itself.
constexpr uint64_t kLeastJointTrips = 24;
/// The joint loop prefetches once for this many steps, in which both rows use a line of doubles.
constexpr uint64_t kStepsAtOnce = 4;
constexpr int64_t kElementsAhead = 256;
constexpr size_t kMostOuterBlocks = 16;
constexpr unsigned kDeepestCounter = 4;

using Copies = DenseMap<Value *, Value *>;

bool waitsOnScalarSum(const Loop &loop) {
  const BasicBlock &body = *loop.getHeader();
  return loop.getNumBlocks() == 1 && body.size() <= kMostInstructions &&
         any_of(body.phis(), [](const PHINode &phi) { return phi.getType()->isFloatingPointTy(); });
}

SmallVector<Instruction *> codeOf(BasicBlock &block) {
  return SmallVector<Instruction *>(make_pointer_range(
      make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())));
}

class RowPairer {
public:
  RowPairer(Loop &row, LoopAnalyses &analyses)
      : row_(row), outer_(*row.getParentLoop()), analyses_(analyses), body_(*row.getHeader()),
        latch_(outer_.getLoopLatch()), builder_(body_.getContext()) {}

  /// Leaves the loop's count before it, so call this for all loops before the first is changed.
  bool prepare() {
    if (!row_.isLoopSimplifyForm() || !outer_.isLoopSimplifyForm() ||
        outer_.getExitingBlock() != latch_ || !isa<BranchInst>(latch_->getTerminator()) ||
        outer_.getNumBlocks() > kMostOuterBlocks || !findApproach() || !mayRunEarly())
      return false;
    const SCEV *count = analyses_.evolution.getBackedgeTakenCount(&row_);
    Instruction *before = approach_.back()->getTerminator();
    SCEVExpander expander(analyses_.evolution, "row");
    if (isa<SCEVCouldNotCompute>(count) ||
        analyses_.evolution.getUnsignedRangeMax(count).ult(kLeastJointTrips) ||
        !expander.isSafeToExpandAt(count, before))
      return false;
    SCEVExpanderCleaner cleaner(expander);
    repeats_ = expander.expandCodeFor(count, count->getType(), before);
    for (PHINode &phi : outer_.getHeader()->phis())
      if (&phi == repeats_ || isUsedOnApproach(phi))
        carried_.push_back(&phi);
    if (!isKnownEarly(cast<BranchInst>(latch_->getTerminator())->getCondition()) ||
        !all_of(carried_,
                [&](PHINode *phi) { return isKnownEarly(phi->getIncomingValueForBlock(latch_)); }))
      return false;
    cleaner.markResultUsed();
    findStreams();
    return true;
  }

  /// Adds the stack variables that it makes to `variables`.
  void pair(SmallVectorImpl<AllocaInst *> &variables) {
    kPairedRows.add();
    for (BasicBlock *block : approach_)
      approachCode_.push_back(codeOf(*block));
    BasicBlock *before = approach_.back();
    alone_ = before->splitBasicBlock(before->getTerminator(), "row");
    before->getTerminator()->eraseFromParent();
    declareVariables(variables);

    builder_.SetInsertPoint(before);
    Value *wasBegun = read(isBegun_);
    builder_.CreateStore(builder_.getFalse(), isBegun_);
    for (const auto [phi, start, resumed] : zip(body_.phis(), starts_, resumed_))
      builder_.CreateStore(
          builder_.CreateSelect(wasBegun, read(resumed), phi.getIncomingValueForBlock(alone_)),
          start);
    goOnIf(builder_.CreateAnd(builder_.CreateNot(wasBegun), isLong(repeats_)));
    Copies next = lookAhead();
    goOnIf(isLong(next.lookup_or(repeats_, repeats_)));
    emitJointLoop(next);

    builder_.SetInsertPoint(alone_->getTerminator());
    for (const auto [phi, start] : zip(body_.phis(), starts_))
      phi.setIncomingValueForBlock(alone_, read(start));
  }

private:
  bool findApproach() {
    for (BasicBlock *block = row_.getLoopPreheader(); block;
         block = block->getSinglePredecessor()) {
      if (!isa<BranchInst>(block->getTerminator()) ||
          (block != outer_.getHeader() && isa<PHINode>(block->front())))
        return false;
      approach_.insert(approach_.begin(), block);
      if (block == outer_.getHeader())
        return true;
    }
    return false;
  }

  bool runsEarly(const BasicBlock *block) const {
    return block == &body_ || is_contained(approach_, block);
  }

  /// Whether nothing that this iteration still does can change the next row.
  bool mayRunEarly() const {
    ScopedNoAliasAAResult scopes;
    AAResults aliases(analyses_.library);
    aliases.addAAResult(scopes);
    SmallVector<const LoadInst *> loads;
    SmallVector<const StoreInst *> stores;
    for (const BasicBlock *block : outer_.blocks())
      for (const Instruction &step : *block) {
        const auto *load = dyn_cast<LoadInst>(&step);
        const auto *store = dyn_cast<StoreInst>(&step);
        if (load && load->isSimple() && runsEarly(block))
          loads.push_back(load);
        else if (store && store->isSimple() && !runsEarly(block))
          stores.push_back(store);
        else if (step.mayHaveSideEffects() || (runsEarly(block) && step.mayReadFromMemory()))
          return false;
      }
    return all_of(loads, [&](const LoadInst *load) {
      return all_of(stores, [&](const StoreInst *store) {
        return aliases.isNoAlias(MemoryLocation::get(load), MemoryLocation::get(store));
      });
    });
  }

  bool isComputedFromRowsPhis(const Value *value, unsigned depth = 0) const {
    const auto *step = dyn_cast<Instruction>(value);
    if (!step || step->getParent() != &body_ || isa<PHINode>(step))
      return true;
    return depth < kDeepestCounter && !isa<LoadInst>(step) &&
           all_of(
               step->operands(),
               [&](const Value *operand) { return isComputedFromRowsPhis(operand, depth + 1); });
  }

  /// Two rows at once look like no stream to the CPU, which then stops prefetching.
  void findStreams() {
    for (Instruction &step : body_)
      if (auto *load = dyn_cast<LoadInst>(&step);
          load && isComputedFromRowsPhis(load->getPointerOperand()))
        streams_.push_back(load);
  }

  bool isUsedOnApproach(const PHINode &phi) const {
    return any_of(phi.users(), [&](const User *user) {
      return runsEarly(cast<Instruction>(user)->getParent());
    });
  }

  bool isAvailable(const Value *value) const {
    const auto *step = dyn_cast<Instruction>(value);
    return !step || !outer_.contains(step) || is_contained(approach_, step->getParent());
  }

  /// Whether a value of the iteration's end can be computed before its row.
  bool isKnownEarly(const Value *value, unsigned depth = 0) const {
    return isAvailable(value) ||
           (depth < kDeepestCounter && isCalculation(*cast<Instruction>(value)) &&
            all_of(
                cast<User>(value)->operands(),
                [&](const Value *operand) { return isKnownEarly(operand, depth + 1); }));
  }

  Value *computeEarly(Value *value) {
    return copyCalculation(value, builder_,
                           [&](Value *part) { return isAvailable(part) ? part : nullptr; });
  }

  Value *read(AllocaInst *variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  Value *isLong(Value *repeats) {
    return builder_.CreateICmpUGE(repeats, ConstantInt::get(repeats->getType(), kLeastJointTrips));
  }

  BasicBlock *newBlock(const Twine &name) const {
    return BasicBlock::Create(body_.getContext(), name, body_.getParent(), alone_);
  }

  void goOnIf(Value *condition) {
    BasicBlock *next = newBlock("ahead");
    builder_.CreateCondBr(condition, next, alone_);
    builder_.SetInsertPoint(next);
  }

  void goOnIfLeadsTo(const BranchInst &branch, const BasicBlock *target, Value *condition) {
    goOnIf(branch.getSuccessor(0) == target ? condition : builder_.CreateNot(condition));
  }

  void declareVariables(SmallVectorImpl<AllocaInst *> &variables) {
    builder_.SetInsertPointPastAllocas(body_.getParent());
    isBegun_ = variables.emplace_back(builder_.CreateAlloca(builder_.getInt1Ty()));
    for (const PHINode &phi : body_.phis())
      for (SmallVector<AllocaInst *> *list : {&starts_, &resumed_})
        list->push_back(variables.emplace_back(builder_.CreateAlloca(phi.getType())));
    builder_.SetInsertPoint(outer_.getLoopPreheader()->getTerminator());
    builder_.CreateStore(builder_.getFalse(), isBegun_);
    for (AllocaInst *variable : resumed_)
      builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
  }

  void copyCode(ArrayRef<Instruction *> code, Copies &copies) {
    for (Instruction *step : code) {
      Instruction *copy = builder_.Insert(step->clone());
      copy->setDebugLoc(step->getDebugLoc());
      for (Use &operand : copy->operands())
        operand = copies.lookup_or(operand, operand);
      copies[step] = copy;
    }
  }

  /// Goes on only if the next iteration reaches its row. Returns that iteration's values.
  Copies lookAhead() {
    auto &end = cast<BranchInst>(*latch_->getTerminator());
    goOnIfLeadsTo(end, approach_.front(), computeEarly(end.getCondition()));
    Copies next;
    for (PHINode *phi : carried_)
      next[phi] = computeEarly(phi->getIncomingValueForBlock(latch_));
    for (const auto [index, code] : enumerate(approachCode_)) {
      copyCode(code, next);
      if (index + 1 == approach_.size())
        break;
      const auto &branch = cast<BranchInst>(*approach_[index]->getTerminator());
      if (Value *condition = branch.isConditional() ? branch.getCondition() : nullptr)
        goOnIfLeadsTo(branch, approach_[index + 1], next.lookup_or(condition, condition));
    }
    return next;
  }

  void emitJointLoop(Copies &next) {
    Value *trips = builder_.CreateBinaryIntrinsic(Intrinsic::umin, repeats_,
                                                  next.lookup_or(repeats_, repeats_));
    for (const auto [phi, resumed] : zip(body_.phis(), resumed_)) {
      Value *first = phi.getIncomingValueForBlock(alone_);
      builder_.CreateStore(next.lookup_or(first, first), resumed);
    }
    builder_.CreateStore(builder_.getTrue(), isBegun_);
    BasicBlock *before = builder_.GetInsertBlock();
    BasicBlock *joint = newBlock("rows");
    builder_.CreateBr(joint);

    builder_.SetInsertPoint(joint);
    PHINode *left = builder_.CreatePHI(trips->getType(), 2);
    Copies current;
    for (uint64_t step = 0; step < kStepsAtOnce; ++step) {
      emitStep(starts_, current);
      emitStep(resumed_, next);
    }
    prefetchStreams(next, builder_.CreateSub(trips, left));
    Value *steps = ConstantInt::get(left->getType(), kStepsAtOnce);
    Value *fewer = builder_.CreateNUWSub(left, steps);
    left->addIncoming(trips, before);
    left->addIncoming(fewer, joint);
    builder_.CreateCondBr(builder_.CreateICmpUGE(fewer, steps), joint, alone_);
  }

  /// Runs on from the second row at twice its pace, so that memory is asked for in one rising
  /// order.
  void prefetchStreams(Copies &second, Value *stepsDone) {
    for (LoadInst *stream : streams_) {
      const auto bytes =
          static_cast<int64_t>(body_.getDataLayout().getTypeAllocSize(stream->getType()));
      Value *address = builder_.CreateGEP(stream->getType(),
                                          getLoadStorePointerOperand(second[stream]), stepsDone);
      emitPrefetch(builder_, address, kElementsAhead * bytes, CacheLevel::First);
    }
  }

  void emitStep(ArrayRef<AllocaInst *> variables, Copies &copies) {
    for (const auto [phi, variable] : zip(body_.phis(), variables))
      copies[&phi] = read(variable);
    copyCode(codeOf(body_), copies);
    for (const auto [phi, variable] : zip(body_.phis(), variables)) {
      Value *carried = phi.getIncomingValueForBlock(&body_);
      builder_.CreateStore(copies.lookup_or(carried, carried), variable);
    }
  }

  Loop &row_;
  Loop &outer_;
  LoopAnalyses &analyses_;
  BasicBlock &body_;
  BasicBlock *latch_;
  IRBuilder<> builder_;
  /// The one way from the outer loop's header to the row.
  SmallVector<BasicBlock *> approach_;
  SmallVector<SmallVector<Instruction *>> approachCode_;
  /// The outer loop's phis on which the row depends.
  SmallVector<PHINode *> carried_;
  SmallVector<LoadInst *> streams_;
  /// One less than the row's length.
  Value *repeats_ = nullptr;
  BasicBlock *alone_ = nullptr;
  AllocaInst *isBegun_ = nullptr;
  /// For each phi of the row: where this row goes on, and where the next will.
  SmallVector<AllocaInst *> starts_;
  SmallVector<AllocaInst *> resumed_;
};

} // namespace

void pairRows(Function &function) {
  LoopAnalyses analyses(function);
  std::deque<RowPairer> pairers;
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    Loop *outer = loop->getParentLoop();
    if (!outer || outer->getSubLoops().size() != 1 || !waitsOnScalarSum(*loop))
      continue;
    simplifyLoop(outer, &analyses.dominators, &analyses.loops, &analyses.evolution,
                 &analyses.assumptions, nullptr, false);
    if (!pairers.emplace_back(*loop, analyses).prepare())
      pairers.pop_back();
  }
  if (pairers.empty())
    return;
  SmallVector<AllocaInst *> variables;
  for (RowPairer &pairer : pairers)
    pairer.pair(variables);
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

} // namespace lanewise::cpu
