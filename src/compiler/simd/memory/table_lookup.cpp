#include "compiler/simd/memory/table_lookup.h"

#include "compiler/simd/emit/indexed_address.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kTableLookups("table-lookups", "+avx512bw");

// As Instructions::pickWords() takes them.
constexpr unsigned kLanes = 16;
constexpr unsigned kWordBytes = 4;
constexpr uint64_t kRegisterBytes = kLanes * kWordBytes;
constexpr uint64_t kPairBytes = 2 * kRegisterBytes;

/// The size of a variable, or of the object that a parameter is declared to point to; else 0.
uint64_t sizeOf(const Value *object, const DataLayout &layout) {
  if (const auto *variable = dyn_cast<GlobalVariable>(object))
    return layout.getTypeAllocSize(variable->getValueType());
  const auto *parameter = dyn_cast<llvm::Argument>(object);
  return parameter ? parameter->getDereferenceableBytes() : 0;
}

} // namespace

bool isTableLookup(const AccessGroup &group, const ShapeAnalysis &shapes) {
  auto *load = dyn_cast<LoadInst>(group.leader);
  if (!load || group.members.size() != 1 || !shapes.chunk().abilities.hasPermute ||
      shapes.chunk().lanes != kLanes)
    return false;
  const DataLayout &layout = load->getDataLayout();
  const Value *table = getUnderlyingObject(load->getPointerOperand());
  const uint64_t tableBytes = sizeOf(table, layout);
  const unsigned bits = load->getType()->getScalarSizeInBits();
  // An aligned element lies within one word.
  return tableBytes != 0 && tableBytes <= 2 * kPairBytes && is_contained({8U, 16U, 32U}, bits) &&
         std::min(load->getAlign(), table->getPointerAlignment(layout)) >= bits / 8 &&
         isIndexable(shapes, load->getPointerOperand());
}

Value *lookUpInRegisters(Emitter &emitter, LoadInst &load, unsigned part) {
  const DataLayout &layout = load.getDataLayout();
  Value *table = getUnderlyingObject(load.getPointerOperand());
  const uint64_t tableBytes = sizeOf(table, layout);
  const unsigned bits = load.getType()->getScalarSizeInBits();
  const unsigned elementBytes = bits / 8;
  const std::optional<IndexedAddress> address =
      indexedAddress(emitter, load.getPointerOperand(), part);
  if (!address || address->scale < elementBytes || address->base->getType() != table->getType())
    return nullptr;

  kTableLookups.add();
  IRBuilder<> &builder = emitter.builder;
  Value *start = emitter.base(table, part);
  Type *type = address->indices->getType();
  const auto number = [&](uint64_t value) { return ConstantInt::get(type, value); };
  Value *first = builder.CreateTrunc(
      builder.CreatePtrDiff(builder.getIntNTy(bits), address->base, start), builder.getInt32Ty());
  Value *elements = builder.CreateFreeze(
      builder.CreateAdd(builder.CreateMul(address->indices, number(address->scale / elementBytes)),
                        emitter.splat(first)));
  Value *words = builder.CreateUDiv(elements, number(kWordBytes / elementBytes));

  const auto loadRegister = [&](uint64_t firstByte) {
    SmallVector<Constant *, kRegisterBytes> present;
    for (const uint64_t byte : seq(firstByte, firstByte + kRegisterBytes))
      present.push_back(builder.getInt1(byte < tableBytes));
    Type *bytes = FixedVectorType::get(builder.getInt8Ty(), kRegisterBytes);
    CallInst *loaded = builder.CreateMaskedLoad(
        bytes, builder.CreateConstGEP1_64(builder.getInt8Ty(), start, firstByte), Align(1),
        ConstantVector::get(present), Constant::getNullValue(bytes));
    loaded->setMetadata(LLVMContext::MD_alias_scope, load.getMetadata(LLVMContext::MD_alias_scope));
    loaded->setMetadata(LLVMContext::MD_noalias, load.getMetadata(LLVMContext::MD_noalias));
    // A byte that was never written must not poison the rest of its word.
    return builder.CreateBitCast(builder.CreateFreeze(loaded), type);
  };
  const auto pickFromPair = [&](uint64_t firstByte) -> Value * {
    Value *lower = loadRegister(firstByte);
    return emitter.shapes.chunk().instructions->pickWords(
        builder, lower, loadRegister(firstByte + kRegisterBytes), words);
  };
  Value *picked = pickFromPair(0);
  if (tableBytes > kPairBytes) {
    Value *upper = pickFromPair(kPairBytes);
    picked = builder.CreateSelect(builder.CreateICmpULT(words, number(2 * kLanes)), picked, upper);
  }
  if (bits < 8 * kWordBytes) {
    Value *below = builder.CreateAnd(builder.CreateMul(elements, number(bits)), 8 * kWordBytes - 1);
    picked = builder.CreateTrunc(builder.CreateLShr(picked, below), type->getWithNewBitWidth(bits));
  }
  return builder.CreateBitCast(picked, emitter.widenType(load.getType()));
}

} // namespace lanewise::simd
