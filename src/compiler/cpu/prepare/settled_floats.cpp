#include "compiler/cpu/prepare/settled_floats.h"

#include "compiler/cpu/common/combination.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

AttributeList withoutAssumptions(LLVMContext &context, AttributeList attributes) {
  AttributeMask assumptions;
  assumptions.addAttribute(Attribute::NoFPClass);
  for (const char *name : {"no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math",
                           "unsafe-fp-math", "approx-func-fp-math", "reciprocal-estimates"})
    assumptions.addAttribute(name);
  for (const unsigned index : attributes.indexes())
    attributes = attributes.removeAttributesAtIndex(context, index, assumptions);
  return attributes;
}

/// Of all that relaxed maths allows, this rewrite pays most.
Value *multiplyByReciprocal(IRBuilderBase &builder, Instruction &division) {
  auto *divisor = dyn_cast<Constant>(division.getOperand(1));
  if (!divisor)
    return nullptr;
  auto *reciprocal =
      dyn_cast<Constant>(builder.CreateFDiv(ConstantFP::get(divisor->getType(), 1.0), divisor));
  return reciprocal && reciprocal->isNormalFP()
             ? builder.CreateFMul(division.getOperand(0), reciprocal)
             : nullptr;
}

/// SPIR-V marks the operations that may be fused, where OpenCL C has llvm.fmuladd.
void fuseMarkedProducts(Function &function) {
  const auto isFusable = [](const Value *value) {
    const auto *product = dyn_cast<BinaryOperator>(value);
    return product && product->getOpcode() == Instruction::FMul && product->hasAllowContract() &&
           product->hasOneUse();
  };
  for (Instruction &sum : make_early_inc_range(instructions(function))) {
    const bool subtracts = sum.getOpcode() == Instruction::FSub;
    if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || !sum.hasAllowContract() ||
        none_of(sum.operands(), isFusable))
      continue;
    IRBuilder<> builder(&sum);
    const unsigned side = isFusable(sum.getOperand(0)) ? 0 : 1;
    const auto &product = cast<User>(*sum.getOperand(side));
    std::array terms{product.getOperand(0), product.getOperand(1), sum.getOperand(1 - side)};
    if (Value *&negated = terms[side == 0 ? 2 : 0]; subtracts)
      negated = builder.CreateFNeg(negated);
    sum.replaceAllUsesWith(builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(), terms));
    sum.eraseFromParent();
  }
}

/// Null if the instruction leaves LLVM no choice but by its flags.
Value *settledForm(Instruction &instruction, FusesType hasFma) {
  IRBuilder<> builder(&instruction);
  if (instruction.getOpcode() == Instruction::FDiv && instruction.hasAllowReciprocal())
    return multiplyByReciprocal(builder, instruction);
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::fmuladd:
    return hasFma(*instruction.getType()->getScalarType())
               ? builder.CreateFMA(operand(0), operand(1), operand(2))
               : builder.CreateFAdd(builder.CreateFMul(operand(0), operand(1)), operand(2));
  case Intrinsic::minnum:
    return emitDefiniteCombine(builder, Combiner::FMin, operand(0), operand(1));
  case Intrinsic::maxnum:
    return emitDefiniteCombine(builder, Combiner::FMax, operand(0), operand(1));
  default:
    return nullptr;
  }
}

} // namespace

void settleFloats(Function &function, FusesType hasFma) {
  LLVMContext &context = function.getContext();
  function.setAttributes(withoutAssumptions(context, function.getAttributes()));
  fuseMarkedProducts(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *call = dyn_cast<CallBase>(&instruction))
      call->setAttributes(withoutAssumptions(context, call->getAttributes()));
    if (!isa<FPMathOperator>(instruction))
      continue;
    if (Value *settled = settledForm(instruction, hasFma)) {
      instruction.replaceAllUsesWith(settled);
      instruction.eraseFromParent();
    } else {
      instruction.copyFastMathFlags(FastMathFlags());
    }
  }
}

} // namespace lanewise::cpu
