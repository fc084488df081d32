#include "compiler/x86/branchless_choices.h"

#include "compiler/support/tally.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kBranchlessChoices("branchless-choices", "+avx");

bool wouldBranch(const SelectInst &choice) {
  const Type *type = choice.getType();
  if (choice.getCondition()->getType()->isVectorTy())
    return false;
  // A comparison of floats leaves its result in a vector register.
  return type->isVectorTy() ||
         ((type->isFloatTy() || type->isDoubleTy()) && !isa<FCmpInst>(choice.getCondition()));
}

Value *blend(SelectInst &choice) {
  IRBuilder<> builder(&choice);
  Value *condition = choice.getCondition();
  if (const auto *vector = dyn_cast<FixedVectorType>(choice.getType()))
    return builder.CreateSelect(builder.CreateVectorSplat(vector->getNumElements(), condition),
                                choice.getTrueValue(), choice.getFalseValue());
  Type *bits = builder.getIntNTy(choice.getType()->getScalarSizeInBits());
  return builder.CreateBitCast(
      builder.CreateSelect(condition, builder.CreateBitCast(choice.getTrueValue(), bits),
                           builder.CreateBitCast(choice.getFalseValue(), bits)),
      choice.getType());
}

} // namespace

void chooseWithoutBranches(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  for (BasicBlock &block : function) {
    if (!loops.getLoopFor(&block) ||
        none_of(block, [](const Instruction &step) { return step.getType()->isVectorTy(); }))
      continue;
    for (Instruction &step : make_early_inc_range(block))
      if (auto *choice = dyn_cast<SelectInst>(&step); choice && wouldBranch(*choice)) {
        kBranchlessChoices.add();
        choice->replaceAllUsesWith(blend(*choice));
        choice->eraseFromParent();
      }
  }
}

} // namespace lanewise::cpu
