#include "compiler/cpu/item/loop_forms.h"

#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/cpu/item/item_function.h"
#include "compiler/cpu/item/unrolling.h"
#include "compiler/kernel/collectives.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/loop_analyses.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopPeel.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kPeeledRanges("peeled-ranges");
const Tally kTrailingCounters("trailing-counters");
const Tally kUniformCounts("uniform-counts");

constexpr unsigned kMostInstructionsToPeel = 6000;
/// What is left of a peeled loop should decide nothing.
constexpr unsigned kPeeledShortness = 100 * kAssumedTrips;

bool isGlobalSize(Value *value) {
  match(value, m_Trunc(m_Value(value)));
  const std::optional<ImplicitQuery> query = asImplicitQuery(*value);
  return query && query->value == ImplicitValue::GlobalSize;
}

bool storesGlobalSize(Instruction &instruction) {
  return isa<StoreInst>(instruction) && isGlobalSize(instruction.getOperand(0));
}

/// A plain counter is linear as it is.
bool wrapsAtRange(PHINode &id, const Loop &loop) {
  return isa<PHINode, SelectInst>(id.getIncomingValueForBlock(loop.getLoopLatch())) &&
         any_of(id.users(), [&](User *next) {
           Value *step = nullptr;
           return match(next, m_c_Add(m_Specific(&id), m_Value(step))) && isGlobalSize(step);
         });
}

/// Whether it is computed from nothing but constants and what the launch gives to all work-items.
bool isUniform(const SCEV *count) {
  return !SCEVExprContains(count, [](const SCEV *part) {
    const auto *unknown = dyn_cast<SCEVUnknown>(part);
    const auto *input = unknown ? dyn_cast<llvm::Argument>(unknown->getValue()) : nullptr;
    return isa<SCEVAddRecExpr, SCEVCouldNotCompute>(part) ||
           (unknown && (!input || input->getArgNo() <= kChunkSlot));
  });
}

void endAfter(Loop &loop, Value *backEdges) {
  auto &branch = cast<BranchInst>(*loop.getLoopLatch()->getTerminator());
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  Type *type = backEdges->getType();
  PHINode *counter = builder.CreatePHI(type, 2);
  builder.SetInsertPoint(&branch);
  counter->addIncoming(ConstantInt::get(type, 0), loop.getLoopPreheader());
  counter->addIncoming(builder.CreateAdd(counter, ConstantInt::get(type, 1)), loop.getLoopLatch());
  branch.setCondition(builder.CreateICmp(
      branch.getSuccessor(0) == loop.getHeader() ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, counter,
      backEdges));
}

} // namespace

void peelRangeLoops(Function &kernel) {
  if (kernel.getInstructionCount() > kMostInstructionsToPeel ||
      none_of(instructions(kernel), [](Instruction &any) { return isGlobalSize(&any); }) ||
      any_of(instructions(kernel), [](const Instruction &any) { return asCollective(any); }))
    return;
  // In several dimensions, the ids and sizes lie in arrays that short loops go through.
  if (any_of(instructions(kernel), storesGlobalSize) && unrollLoops(kernel, Effort::Quick))
    runLlvmPasses(kernel, "instsimplify", nullptr);
  runLlvmPasses(kernel, "sroa<modify-cfg>,early-cse,simplifycfg,loop-simplify,lcssa", nullptr);
  LoopAnalyses analyses(kernel);
  for (Loop *loop : to_vector(analyses.loops)) {
    if (!loop->isLoopSimplifyForm() || !canPeel(loop) ||
        none_of(loop->getHeader()->phis(), [&](PHINode &id) { return wrapsAtRange(id, *loop); }))
      continue;
    ValueToValueMapTy copies;
    peelLoop(loop, 1, false, &analyses.loops, &analyses.evolution, analyses.dominators,
             &analyses.assumptions, true, copies);
    markAsShort(*loop, kPeeledShortness);
    kPeeledRanges.add();
  }
}

void mergeTrailingCounters(Function &item) {
  const LoopInfo loops((DominatorTree(item)));
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    const BasicBlock *before = loop->getLoopPreheader();
    const BasicBlock *latch = loop->getLoopLatch();
    if (!before || !latch)
      continue;
    for (PHINode &trailing : make_early_inc_range(loop->getHeader()->phis())) {
      auto *leading = dyn_cast<PHINode>(trailing.getIncomingValueForBlock(latch));
      if (!leading || leading == &trailing || leading->getParent() != loop->getHeader())
        continue;
      Value *start = leading->getIncomingValueForBlock(before);
      Value *next = leading->getIncomingValueForBlock(latch);
      ConstantInt *step = nullptr;
      if (!match(next, m_NSWAdd(m_Specific(leading), m_ConstantInt(step))) ||
          !match(start, m_NSWAddLike(m_Specific(trailing.getIncomingValueForBlock(before)),
                                     m_Specific(step))))
        continue;
      IRBuilder<> builder(loop->getHeader(), loop->getHeader()->getFirstInsertionPt());
      trailing.replaceAllUsesWith(builder.CreateNSWSub(leading, step));
      trailing.eraseFromParent();
      kTrailingCounters.add();
    }
  }
}

void countUniformLoops(Function &item) {
  LoopAnalyses analyses(item);
  ScalarEvolution &evolution = analyses.evolution;
  SCEVExpander expander(evolution, "count");
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    const ICmpInst *test = loop->getLatchCmpInst();
    if (!test || !loop->isLoopSimplifyForm() || loop->getExitingBlock() != loop->getLoopLatch())
      continue;
    const auto *bound =
        find_if(test->operands(), [&](Value *side) { return loop->isLoopInvariant(side); });
    if (bound == test->op_end() || isUniform(evolution.getSCEV(*bound)))
      continue;
    const SCEV *count = evolution.getBackedgeTakenCount(loop);
    Instruction *before = loop->getLoopPreheader()->getTerminator();
    if (!isUniform(count) || !expander.isSafeToExpandAt(count, before))
      continue;
    endAfter(*loop, expander.expandCodeFor(count, count->getType(), before));
    kUniformCounts.add();
  }
}

} // namespace lanewise::cpu
