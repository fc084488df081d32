#include "compiler/cpu/prepare/split_vectors.h"

#include "compiler/support/arithmetic_fence.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr uint64_t kMostUnrolledWords = 64;

/// A `uchar4` moves faster as one word than as four bytes to be shuffled.
void accessAsWord(Instruction &access) {
  auto *vector = dyn_cast<FixedVectorType>(getLoadStoreType(&access));
  if (!vector || !is_contained({8U, 16U}, vector->getScalarSizeInBits()))
    return;
  const unsigned bits = vector->getPrimitiveSizeInBits();
  if (bits < 16 || !isPowerOf2_32(bits))
    return;
  IRBuilder<> builder(&access);
  Type *words = builder.getIntNTy(std::min(bits, 32U));
  if (bits > 32)
    words = FixedVectorType::get(words, bits / 32);
  if (isa<StoreInst>(access)) {
    access.setOperand(0, builder.CreateBitCast(access.getOperand(0), words));
    return;
  }
  Instruction *load = builder.Insert(access.clone());
  load->mutateType(words);
  access.replaceAllUsesWith(builder.CreateBitCast(load, vector));
  access.eraseFromParent();
}

void expandBitCast(BitCastInst &cast) {
  auto *from = dyn_cast<FixedVectorType>(cast.getSrcTy());
  auto *to = dyn_cast<FixedVectorType>(cast.getDestTy());
  if (!from && !to)
    return;
  IRBuilder<> builder(&cast);
  Type *whole = builder.getIntNTy(cast.getType()->getPrimitiveSizeInBits());
  Value *bits =
      from ? ConstantInt::get(whole, 0) : builder.CreateBitCast(cast.getOperand(0), whole);
  for (unsigned index = 0; from && index < from->getNumElements(); ++index) {
    // An element that was never set must not poison the others.
    if (isa_and_present<UndefValue>(findScalarElement(cast.getOperand(0), index)))
      continue;
    const uint64_t width = from->getScalarSizeInBits();
    Value *element = builder.CreateBitCast(builder.CreateExtractElement(cast.getOperand(0), index),
                                           builder.getIntNTy(width));
    bits = builder.CreateOr(builder.CreateShl(builder.CreateZExt(element, whole), index * width),
                            bits);
  }
  Value *result = to ? PoisonValue::get(to) : builder.CreateBitCast(bits, cast.getType());
  for (unsigned index = 0; to && index < to->getNumElements(); ++index) {
    const uint64_t width = to->getScalarSizeInBits();
    Value *element =
        builder.CreateTrunc(builder.CreateLShr(bits, index * width), builder.getIntNTy(width));
    result = builder.CreateInsertElement(
        result, builder.CreateBitCast(element, to->getElementType()), index);
  }
  cast.replaceAllUsesWith(result);
  cast.eraseFromParent();
}

void expandBlockAccess(MemIntrinsic &block) {
  const auto *length = dyn_cast<ConstantInt>(block.getLength());
  if (!length || length->isZero() || isa<MemMoveInst>(block))
    return;
  auto *copy = dyn_cast<MemCpyInst>(&block);
  Align word = commonAlignment(std::min(block.getDestAlign().valueOrOne(), Align(4)),
                               length->getZExtValue());
  if (copy)
    word = std::min(word, copy->getSourceAlign().valueOrOne());
  IRBuilder<> builder(&block);
  IntegerType *type = builder.getIntNTy(8 * word.value());
  const auto move = [&](Value *index) {
    Value *value =
        copy ? builder.CreateAlignedLoad(
                   type, builder.CreateInBoundsGEP(type, copy->getRawSource(), index), word)
             : builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(block).getValue(), type),
                                 builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
    builder.CreateAlignedStore(value, builder.CreateInBoundsGEP(type, block.getRawDest(), index),
                               word);
  };

  const uint64_t words = length->getZExtValue() / word.value();
  if (words <= kMostUnrolledWords) {
    for (uint64_t index = 0; index < words; ++index)
      move(builder.getInt64(index));
  } else {
    const auto [body, index] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(words), block.getIterator());
    builder.SetInsertPoint(body);
    move(index);
  }
  block.eraseFromParent();
}

/// LLVM's scalariser does not know this intrinsic.
void splitFence(Instruction &fence) {
  IRBuilder<> builder(&fence);
  Value *result = PoisonValue::get(fence.getType());
  for (const unsigned index : seq(cast<FixedVectorType>(fence.getType())->getNumElements())) {
    Value *element = builder.CreateExtractElement(fence.getOperand(0), index);
    result = builder.CreateInsertElement(result, emitArithmeticFence(builder, element), index);
  }
  fence.replaceAllUsesWith(result);
  fence.eraseFromParent();
}

template <typename... Kinds> SmallVector<Instruction *> collect(Function &function) {
  SmallVector<Instruction *> found;
  for (Instruction &instruction : instructions(function))
    if (isa<Kinds...>(instruction))
      found.push_back(&instruction);
  return found;
}

} // namespace

void splitVectors(Function &function) {
  for (Instruction *block : collect<MemIntrinsic>(function))
    expandBlockAccess(cast<MemIntrinsic>(*block));
  for (Instruction *call : collect<IntrinsicInst>(function))
    if (isArithmeticFence(*call) && call->getType()->isVectorTy())
      splitFence(*call);
  if (none_of(instructions(function), [](const Instruction &instruction) {
        return instruction.getType()->isVectorTy() ||
               any_of(instruction.operands(),
                      [](Value *use) { return use->getType()->isVectorTy(); });
      }))
    return;

  for (Instruction *access : collect<LoadInst, StoreInst>(function))
    accessAsWord(*access);
  runLlvmPasses(function, "scalarizer<load-store>", nullptr);
  for (Instruction *bitCast : collect<BitCastInst>(function))
    expandBitCast(cast<BitCastInst>(*bitCast));
  runLlvmPasses(function, "instsimplify,dce", nullptr);
}

} // namespace lanewise::cpu
