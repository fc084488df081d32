#include "compiler/simd/analysis/full_iterations.h"

#include "compiler/support/tally.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kFullIterations("full-iterations");

constexpr StringLiteral kVotePrefix = "simd.all_within.";
constexpr unsigned kMostInstructions = 250;

/// The loop goes on while `counter predicate bound`.
struct BoundedLoop {
  Loop *loop;
  CmpInst::Predicate predicate;
  Value *counter;
  Value *bound;
};

std::optional<BoundedLoop> asBoundedLoop(Loop &loop, const ShapeAnalysis &shapes) {
  unsigned size = 0;
  for (const BasicBlock *block : loop.blocks())
    size += block->size();
  if (!loop.isInnermost() || size > kMostInstructions || !shapes.flow().endOf(loop).isDivergent ||
      loop.getExitingBlock() != loop.getLoopLatch())
    return std::nullopt;
  const ICmpInst *test = loop.getLatchCmpInst();
  if (!test || !test->isRelational() || !test->getOperand(0)->getType()->isIntegerTy())
    return std::nullopt;
  BoundedLoop bounded{&loop, test->getPredicate(), test->getOperand(0), test->getOperand(1)};
  if (loop.getLoopLatch()->getTerminator()->getSuccessor(0) != loop.getHeader())
    bounded.predicate = CmpInst::getInversePredicate(bounded.predicate);
  if (shapes.shapeOf(bounded.counter).isUniform()) {
    std::swap(bounded.counter, bounded.bound);
    bounded.predicate = CmpInst::getSwappedPredicate(bounded.predicate);
  }
  if (!shapes.shapeOf(bounded.counter).isLinear() || !shapes.shapeOf(bounded.bound).isUniform())
    return std::nullopt;
  return bounded;
}

void split(const BoundedLoop &bounded) {
  const Loop &loop = *bounded.loop;
  BasicBlock *header = loop.getHeader();
  BasicBlock *latch = loop.getLoopLatch();
  BasicBlock *preheader = loop.getLoopPreheader();
  BasicBlock *exit = loop.getExitBlock();
  Function &function = *header->getParent();

  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock *block : loop.blocks())
    copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, ".full", &function));
  remapInstructionsInBlocks(blocks, copies);
  const auto copyOf = [&](Value *value) { return copies.count(value) ? &*copies[value] : value; };
  auto *fullHeader = cast<BasicBlock>(copies[header]);
  auto *fullLatch = cast<BasicBlock>(copies[latch]);
  preheader->getTerminator()->replaceSuccessorWith(header, fullHeader);

  // The copy's own test now decides, after the copy, whether the original runs.
  auto *between = BasicBlock::Create(function.getContext(), "partial", &function);
  Instruction *test = fullLatch->getTerminator();
  test->removeFromParent();
  test->insertInto(between, between->end());
  test->replaceSuccessorWith(fullHeader, header);
  test->setMetadata(LLVMContext::MD_loop, nullptr);
  for (PHINode &phi : header->phis()) {
    phi.setIncomingValueForBlock(preheader, copyOf(phi.getIncomingValueForBlock(latch)));
    phi.replaceIncomingBlockWith(preheader, between);
  }
  for (PHINode &phi : exit->phis())
    phi.addIncoming(copyOf(phi.getIncomingValueForBlock(latch)), between);

  IRBuilder<> builder(fullLatch);
  Type *type = bounded.counter->getType();
  const FunctionCallee callee = function.getParent()->getOrInsertFunction(
      (kVotePrefix + Twine(type->getIntegerBitWidth())).str(), builder.getInt1Ty(),
      builder.getInt32Ty(), type, type);
  CallInst *vote = builder.CreateCall(callee, {builder.getInt32(bounded.predicate),
                                               copyOf(bounded.counter), copyOf(bounded.bound)});
  vote->setDoesNotAccessMemory();
  builder.CreateCondBr(vote, fullHeader, between);
}

} // namespace

bool splitOffFullIterations(Function &function, const ShapeAnalysis &shapes) {
  SmallVector<BoundedLoop> loops;
  for (Loop *loop : shapes.flow().loops().getLoopsInPreorder())
    if (const std::optional<BoundedLoop> bounded = asBoundedLoop(*loop, shapes))
      loops.push_back(*bounded);
  kFullIterations.add(loops.size());
  for_each(loops, split);
  if (!loops.empty())
    normaliseControlFlow(function);
  return !loops.empty();
}

bool isBoundVote(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName().starts_with(kVotePrefix);
}

} // namespace lanewise::simd
