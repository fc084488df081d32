#include "compiler/cpu/float_results.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {

void pinFloatResults(Function &function, bool hasFusedMultiplyAdd) {
  for (const char *attribute : {"unsafe-fp-math", "no-signed-zeros-fp-math", "approx-func-fp-math"})
    function.removeFnAttr(attribute);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!isa<FPMathOperator>(instruction))
      continue;
    FastMathFlags exact;
    exact.setNoNaNs(instruction.hasNoNaNs());
    exact.setNoInfs(instruction.hasNoInfs());
    instruction.copyFastMathFlags(exact);

    Value *left = nullptr;
    Value *right = nullptr;
    Value *addend = nullptr;
    if (!match(&instruction,
               m_Intrinsic<Intrinsic::fmuladd>(m_Value(left), m_Value(right), m_Value(addend))))
      continue;
    IRBuilder<> builder(&instruction);
    builder.setFastMathFlags(exact);
    const bool fuses = hasFusedMultiplyAdd && !left->getType()->getScalarType()->isHalfTy();
    instruction.replaceAllUsesWith(
        fuses ? builder.CreateFMA(left, right, addend)
              : builder.CreateFAdd(builder.CreateFMul(left, right), addend));
    instruction.eraseFromParent();
  }
}

} // namespace lanewise::cpu
