#include "compiler/x86/native_casts.h"

#include "compiler/support/arithmetic_fence.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kNativeCasts("native-casts", "+sse2");

/// Replaces `choice` by its first side, if that is the same once `cast` gives the least integer
/// when out of range. By now that side may hold operations that at first followed the choice.
bool bypass(SelectInst &choice, FPToSIInst &cast) {
  const unsigned bits = cast.getType()->getScalarSizeInBits();
  const auto limit = m_SpecificFP(std::ldexp(1.0, static_cast<int>(bits) - 1));
  if (!match(choice.getCondition(),
             m_SpecificFCmp(CmpInst::FCMP_OLT, m_FAbs(m_Specific(cast.getOperand(0))), limit)))
    return false;
  SmallVector<Instruction *> flagged;
  Value *least = ConstantInt::get(cast.getType(), APInt::getSignedMinValue(bits));
  if (simplifyWithOpReplaced(choice.getTrueValue(), &cast, least,
                             SimplifyQuery(cast.getDataLayout()).getWithoutUndef(),
                             /*AllowRefinement=*/false, &flagged) != choice.getFalseValue())
    return false;
  for (Instruction *step : flagged)
    step->dropPoisonGeneratingAnnotations();
  choice.replaceAllUsesWith(choice.getTrueValue());
  choice.eraseFromParent();
  return true;
}

SmallSetVector<SelectInst *, 2> choicesByMagnitudeOf(Value &real) {
  SmallSetVector<SelectInst *, 2> choices;
  for (User *magnitude : real.users())
    if (match(magnitude, m_FAbs(m_Value())))
      for (User *test : magnitude->users())
        for (User *user : test->users())
          if (auto *choice = dyn_cast<SelectInst>(user))
            choices.insert(choice);
  return choices;
}

void leaveToProcessor(FPToSIInst &cast) {
  kNativeCasts.add();
  IRBuilder<> builder(&cast);
  Value *real = emitArithmeticFence(builder, cast.getOperand(0));
  cast.replaceAllUsesWith(builder.CreateFreeze(builder.CreateFPToSI(real, cast.getType())));
  cast.eraseFromParent();
}

} // namespace

void useNativeCasts(Function &function) {
  SmallVector<FPToSIInst *> casts;
  for (Instruction &instruction : instructions(function))
    if (auto *cast = dyn_cast<FPToSIInst>(&instruction);
        cast && !isa<Constant>(cast->getOperand(0)) &&
        is_contained({32U, 64U}, cast->getType()->getScalarSizeInBits()))
      casts.push_back(cast);
  for (FPToSIInst *cast : casts) {
    bool isReliedOn = false;
    for (SelectInst *choice : choicesByMagnitudeOf(*cast->getOperand(0)))
      isReliedOn |= bypass(*choice, *cast);
    if (isReliedOn)
      leaveToProcessor(*cast);
  }
}

} // namespace lanewise::cpu
