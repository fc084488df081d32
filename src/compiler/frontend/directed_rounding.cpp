#include "compiler/frontend/directed_rounding.h"

#include "compiler/support/arithmetic_fence.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Made without a builder, which would fold it.
Instruction *plainFormOf(ConstrainedFPIntrinsic &call) {
  const SmallVector<Value *> operands(call.arg_begin(),
                                      call.arg_begin() + call.getNonMetadataArgCount());
  if (const auto *comparison = dyn_cast<ConstrainedFPCmpIntrinsic>(&call))
    return new FCmpInst(comparison->getPredicate(), operands[0], operands[1]);

  StringRef name = Intrinsic::getBaseName(call.getIntrinsicID()).rsplit('.').second;
  for (unsigned opcode = Instruction::BinaryOpsBegin; opcode < Instruction::CastOpsEnd; ++opcode) {
    if (name != Instruction::getOpcodeName(opcode))
      continue;
    if (Instruction::isCast(opcode))
      return CastInst::Create(static_cast<Instruction::CastOps>(opcode), operands[0],
                              call.getType());
    return BinaryOperator::Create(static_cast<Instruction::BinaryOps>(opcode), operands[0],
                                  operands[1]);
  }
  const Intrinsic::ID plain = Intrinsic::lookupIntrinsicID(("llvm." + name).str());
  return CallInst::Create(
      Intrinsic::getOrInsertDeclaration(call.getModule(), plain, call.getType()), operands);
}

bool rounds(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->getCalledFunction() && call->getCalledFunction()->isDeclaration();
  return isa<BinaryOperator, FPTruncInst, SIToFPInst, UIToFPInst>(instruction) &&
         instruction.getType()->isFPOrFPVectorTy();
}

void fenceBothSides(Instruction &instruction) {
  IRBuilder<> builder(&instruction);
  for (Use &operand : instruction.operands())
    if (operand->getType()->isFPOrFPVectorTy() || isa<CastInst>(instruction))
      operand.set(emitArithmeticFence(builder, operand));
  if (instruction.getType()->isFPOrFPVectorTy())
    fenceResult(instruction);
}

} // namespace

void protectFloatMode(Module &module, const FloatMode &mode) {
  for (Function &function : module) {
    function.removeFnAttr(Attribute::StrictFP);
    for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
      if (auto *constrained = dyn_cast<ConstrainedFPIntrinsic>(instruction)) {
        instruction = plainFormOf(*constrained);
        instruction->copyIRFlags(constrained);
        instruction->copyMetadata(*constrained);
        ReplaceInstWithInst(constrained, instruction);
      } else if (auto *call = dyn_cast<CallInst>(instruction)) {
        call->removeFnAttr(Attribute::StrictFP);
      }
      if (!mode.roundsToNearest() && rounds(*instruction))
        fenceBothSides(*instruction);
    }
  }
}

} // namespace lanewise
