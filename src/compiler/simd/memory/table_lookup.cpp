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
/// What an index of one byte reaches.
constexpr uint64_t kMostPickedBytes = 256;

/// The size of a variable, or of the object that a parameter is declared to point to; else 0.
uint64_t sizeOf(const Value *object, const DataLayout &layout) {
  if (const auto *variable = dyn_cast<GlobalVariable>(object))
    return layout.getTypeAllocSize(variable->getValueType());
  const auto *parameter = dyn_cast<llvm::Argument>(object);
  return parameter ? parameter->getDereferenceableBytes() : 0;
}

bool fitsRegisters(const Chunk &chunk, uint64_t tableBytes, unsigned elementBits) {
  if (chunk.abilities.hasPermute)
    return chunk.lanes == kLanes && tableBytes <= 2 * kPairBytes;
  const uint64_t bytesPerPick = chunk.abilities.tableRegisters * chunk.costs.registerBits / 8;
  return bytesPerPick != 0 && tableBytes <= kMostPickedBytes &&
         static_cast<double>(divideCeil(tableBytes, bytesPerPick)) *
                 chunk.registersFor(elementBits) <=
             chunk.lanes / 2.0;
}

/// Repeats each element's offset in all its bytes, and counts up through them.
Value *pickByBytes(Emitter &emitter, ArrayRef<Value *> table, Value *elements, unsigned bits) {
  IRBuilder<> &builder = emitter.builder;
  Type *type = elements->getType()->getWithNewBitWidth(bits);
  const auto lowBytes = [&](uint32_t bytes) {
    return ConstantInt::get(type, APInt(32, bytes).trunc(bits));
  };
  Value *offsets = builder.CreateAdd(
      builder.CreateMul(builder.CreateTrunc(elements, type), lowBytes(0x01010101 * (bits / 8))),
      lowBytes(0x03020100));
  return emitter.chunk.instructions->pickBytes(
      builder, table,
      builder.CreateBitCast(
          offsets, FixedVectorType::get(builder.getInt8Ty(), emitter.chunk.lanes * bits / 8)));
}

} // namespace

bool isTableLookup(const AccessGroup &group, const ShapeAnalysis &shapes) {
  auto *load = dyn_cast<LoadInst>(group.leader);
  if (!load || group.members.size() != 1)
    return false;
  const DataLayout &layout = load->getDataLayout();
  const Value *table = getUnderlyingObject(load->getPointerOperand());
  const uint64_t tableBytes = sizeOf(table, layout);
  const unsigned bits = load->getType()->getScalarSizeInBits();
  // An aligned element lies within one word.
  return tableBytes != 0 && is_contained({8U, 16U, 32U}, bits) &&
         fitsRegisters(shapes.chunk(), tableBytes, bits) &&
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

  const uint64_t registerBytes =
      emitter.chunk.abilities.hasPermute ? kRegisterBytes : emitter.chunk.costs.registerBits / 8;
  const auto loadRegister = [&](uint64_t firstByte) {
    SmallVector<Constant *, kRegisterBytes> present;
    for (const uint64_t byte : seq(firstByte, firstByte + registerBytes))
      present.push_back(builder.getInt1(byte < tableBytes));
    Type *bytes = FixedVectorType::get(builder.getInt8Ty(), registerBytes);
    CallInst *loaded = builder.CreateMaskedLoad(
        bytes, builder.CreateConstGEP1_64(builder.getInt8Ty(), start, firstByte), Align(1),
        ConstantVector::get(present), Constant::getNullValue(bytes));
    loaded->setMetadata(LLVMContext::MD_alias_scope, load.getMetadata(LLVMContext::MD_alias_scope));
    loaded->setMetadata(LLVMContext::MD_noalias, load.getMetadata(LLVMContext::MD_noalias));
    // A byte that was never written must not poison the rest of its word.
    return builder.CreateFreeze(loaded);
  };
  if (!emitter.chunk.abilities.hasPermute) {
    SmallVector<Value *> registers;
    for (uint64_t firstByte = 0; firstByte < tableBytes; firstByte += registerBytes)
      registers.push_back(loadRegister(firstByte));
    return builder.CreateBitCast(pickByBytes(emitter, registers, elements, bits),
                                 emitter.widenType(load.getType()));
  }

  Value *words = builder.CreateUDiv(elements, number(kWordBytes / elementBytes));
  const auto pickFromPair = [&](uint64_t firstByte) -> Value * {
    Value *lower = builder.CreateBitCast(loadRegister(firstByte), type);
    return emitter.shapes.chunk().instructions->pickWords(
        builder, lower, builder.CreateBitCast(loadRegister(firstByte + kRegisterBytes), type),
        words);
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
