#include "compiler/support/safe_division.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

bool mayTrap(const Instruction &instruction) {
  return instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction);
}

} // namespace

void replaceZeroDivisors(Function &function) {
  for (Instruction &division : instructions(function)) {
    if (!mayTrap(division))
      continue;
    IRBuilder<> builder(&division);
    Value *divisor = division.getOperand(1);
    division.setOperand(1, builder.CreateSelect(builder.CreateIsNull(divisor),
                                                ConstantInt::get(divisor->getType(), 1), divisor));
  }
}

void preventDivisionTrap(Instruction &instruction) {
  if (!mayTrap(instruction))
    return;
  IRBuilder<> builder(&instruction);
  Value *divisor = builder.CreateFreeze(instruction.getOperand(1));
  Type *type = divisor->getType();
  Value *traps = builder.CreateIsNull(divisor);
  if (instruction.getOpcode() == Instruction::SDiv ||
      instruction.getOpcode() == Instruction::SRem) {
    Value *dividend = builder.CreateFreeze(instruction.getOperand(0));
    Value *least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    Value *isLeast = builder.CreateICmpEQ(dividend, least);
    Value *negates = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    traps = builder.CreateOr(traps, builder.CreateAnd(isLeast, negates));
    instruction.setOperand(0, dividend);
  }
  instruction.setOperand(1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
}

} // namespace lanewise
