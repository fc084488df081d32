#include "compiler/support/arithmetic_fence.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise {

Value *emitArithmeticFence(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType();
  if (type->isFPOrFPVectorTy())
    return builder.CreateArithmeticFence(value, type);
  // Only floats can be fenced, so a zero that is made from one is added to an integer.
  Constant *one = ConstantFP::get(builder.getFloatTy(), 1.0);
  Value *zero = builder.CreateXor(
      builder.CreateBitCast(emitArithmeticFence(builder, one), builder.getInt32Ty()),
      builder.CreateBitCast(one, builder.getInt32Ty()));
  zero = builder.CreateZExtOrTrunc(zero, type->getScalarType());
  if (const auto *vector = dyn_cast<VectorType>(type))
    zero = builder.CreateVectorSplat(vector->getElementCount(), zero);
  return builder.CreateAdd(value, zero);
}

void fenceResult(Instruction &instruction) {
  IRBuilder<> builder(instruction.getNextNode());
  const SmallVector<Use *> uses(make_pointer_range(instruction.uses()));
  Value *result = emitArithmeticFence(builder, &instruction);
  for (Use *use : uses)
    use->set(result);
}

bool isArithmeticFence(const Value &value) {
  const auto *call = dyn_cast<IntrinsicInst>(&value);
  return call && call->getIntrinsicID() == Intrinsic::arithmetic_fence;
}

} // namespace lanewise
