#include "compiler/amdgpu/opaque_copy.h"

#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace lanewise {

Value *emitOpaqueCopy(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType();
  if (const auto *vector = dyn_cast<FixedVectorType>(type)) {
    for (unsigned index = 0; index < vector->getNumElements(); ++index)
      value = builder.CreateInsertElement(
          value, emitOpaqueCopy(builder, builder.CreateExtractElement(value, index)), index);
    return value;
  }
  // The first GPUs have no registers for halves.
  if (type->isHalfTy())
    return builder.CreateFPTrunc(
        emitOpaqueCopy(builder, builder.CreateFPExt(value, builder.getFloatTy())), type);
  CallInst *copy = builder.CreateCall(
      InlineAsm::get(FunctionType::get(type, type, false), "", "=v,0", /*hasSideEffects=*/false),
      value);
  copy->setDoesNotAccessMemory();
  return copy;
}

} // namespace lanewise
