#include "compiler/simd/table_lookup.h"

#include "compiler/simd/addresses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

// vpermi2d picks sixteen 32-bit words from two registers.
constexpr unsigned kLanes = 16;
constexpr unsigned kWordBytes = 4;
constexpr unsigned kPairWords = 2 * kLanes;
constexpr unsigned kMostWords = 2 * kPairWords;

/// The size of a variable, or of the object that a parameter is declared to point to; else 0.
uint64_t sizeOf(const Value *object, const DataLayout &layout) {
  if (const auto *variable = dyn_cast<GlobalVariable>(object))
    return layout.getTypeAllocSize(variable->getValueType());
  const auto *parameter = dyn_cast<llvm::Argument>(object);
  return parameter ? parameter->getDereferenceableBytes() : 0;
}

} // namespace

Value *lookUpInRegisters(Emitter &emitter, LoadInst &load, unsigned part) {
  Value *table = getUnderlyingObject(load.getPointerOperand());
  const uint64_t words = sizeOf(table, load.getDataLayout()) / kWordBytes;
  if (!emitter.chunk.hasPermute || emitter.chunk.lanes != kLanes || words == 0 ||
      words > kMostWords || load.getType()->getScalarSizeInBits() != 8 * kWordBytes ||
      load.getAlign() < kWordBytes || table->getPointerAlignment(load.getDataLayout()) < kWordBytes)
    return nullptr;
  const std::optional<IndexedAddress> address =
      indexedAddress(emitter, load.getPointerOperand(), part);
  if (!address || address->scale < kWordBytes || address->base->getType() != table->getType())
    return nullptr;

  IRBuilder<> &builder = emitter.builder;
  Value *start = emitter.base(table, part);
  Type *type = address->indices->getType();
  Value *firstWord = builder.CreateTrunc(
      builder.CreatePtrDiff(builder.getInt32Ty(), address->base, start), builder.getInt32Ty());
  Value *indices = builder.CreateFreeze(builder.CreateAdd(
      builder.CreateMul(address->indices, ConstantInt::get(type, address->scale / kWordBytes)),
      emitter.splat(firstWord)));
  const auto loadRegister = [&](uint64_t first) {
    SmallVector<Constant *, kLanes> present;
    for (uint64_t word = first; word < first + kLanes; ++word)
      present.push_back(builder.getInt1(word < words));
    CallInst *loaded = builder.CreateMaskedLoad(
        type, builder.CreateConstGEP1_64(builder.getInt32Ty(), start, first), Align(1),
        ConstantVector::get(present), Constant::getNullValue(type));
    loaded->setMetadata(LLVMContext::MD_alias_scope, load.getMetadata(LLVMContext::MD_alias_scope));
    loaded->setMetadata(LLVMContext::MD_noalias, load.getMetadata(LLVMContext::MD_noalias));
    return loaded;
  };
  const auto pickFromPair = [&](uint64_t first) -> Value * {
    Value *lower = loadRegister(first);
    return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {},
                                   {lower, indices, loadRegister(first + kLanes)});
  };
  Value *picked = pickFromPair(0);
  if (words > kPairWords) {
    Value *upper = pickFromPair(kPairWords);
    picked = builder.CreateSelect(
        builder.CreateICmpULT(indices, ConstantInt::get(type, kPairWords)), picked, upper);
  }
  return builder.CreateBitCast(picked, emitter.widenType(load.getType()));
}

} // namespace lanewise::simd
