#include "compiler/cpu/entry/wide_conversions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

bool isHalfAndWide(const Type *half, const Type *wide) {
  return half->getScalarType()->isHalfTy() && wide->getScalarSizeInBits() > 64;
}

/// Returns null if the instruction is no such conversion.
Value *throughFloat(Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = intrinsic ? intrinsic->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (!isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(instruction) &&
      id != Intrinsic::fptosi_sat && id != Intrinsic::fptoui_sat)
    return nullptr;
  IRBuilder<> builder(&instruction);
  Value *from = instruction.getOperand(0);
  Type *to = instruction.getType();
  Type *floats = to->getWithNewType(builder.getFloatTy());
  const auto convert = [&](Value *value, Type *type) {
    return intrinsic ? builder.CreateIntrinsic(type, id, value)
                     : builder.CreateCast(cast<CastInst>(instruction).getOpcode(), value, type);
  };
  if (isHalfAndWide(from->getType(), to))
    return convert(builder.CreateFPExt(from, floats), to);
  return isHalfAndWide(to, from->getType()) ? builder.CreateFPTrunc(convert(from, floats), to)
                                            : nullptr;
}

} // namespace

void convertHalvesThroughFloat(Module &module) {
  for (Function &function : module) {
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      if (Value *result = throughFloat(instruction)) {
        instruction.replaceAllUsesWith(result);
        instruction.eraseFromParent();
      }
    }
  }
}

} // namespace lanewise::cpu
