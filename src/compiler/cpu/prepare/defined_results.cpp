#include "compiler/cpu/prepare/defined_results.h"

#include "compiler/library/conversions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

void defineCast(Instruction &cast) {
  IRBuilder<> builder(&cast);
  cast.replaceAllUsesWith(
      emitDefiniteCast(builder, cast.getOperand(0), cast.getType(), isa<FPToSIInst>(cast)));
  cast.eraseFromParent();
}

/// OpenCL C does this already, but SPIR-V does not.
void wrapCount(Instruction &shift) {
  Value *count = shift.getOperand(1);
  const unsigned bits = count->getType()->getScalarSizeInBits();
  if (computeKnownBits(count, shift.getDataLayout()).getMaxValue().uge(bits))
    shift.setOperand(
        1, IRBuilder<>(&shift).CreateURem(count, ConstantInt::get(count->getType(), bits)));
}

/// The second operand of these says whether their one awkward value gives poison.
bool hasPoisonFlag(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call &&
         is_contained({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::cttz}, call->getIntrinsicID());
}

} // namespace

void defineResults(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    for (Use &operand : instruction.operands())
      if (isa<PoisonValue>(operand) && operand->getType()->isIntegerTy())
        operand.set(Constant::getNullValue(operand->getType()));
    if (isa<FPToSIInst, FPToUIInst>(instruction))
      defineCast(instruction);
    else if (instruction.isShift())
      wrapCount(instruction);
    else if (hasPoisonFlag(instruction))
      instruction.setOperand(1, ConstantInt::getFalse(function.getContext()));
  }
}

} // namespace lanewise::cpu
