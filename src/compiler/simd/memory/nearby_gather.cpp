#include "compiler/simd/memory/nearby_gather.h"

#include "compiler/support/tally.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kNearbyGathers("nearby-gathers", "+avx512bw");

// vpermi2d picks sixteen 32-bit words from two registers.
constexpr unsigned kLanes = 16;
constexpr unsigned kWordBytes = 4;
constexpr unsigned kRegisterBytes = kLanes * kWordBytes;
constexpr unsigned kWindowBytes = 2 * kRegisterBytes;

/// Indices that lanes read from memory are seldom close, and testing them would be wasted.
bool dependsOnVaryingLoad(const ShapeAnalysis &shapes, const Value *pointer) {
  SmallSetVector<const Value *, 16> reached;
  reached.insert(pointer);
  for (size_t next = 0; next < reached.size(); ++next) {
    const auto *instruction = dyn_cast<Instruction>(reached[next]);
    if (!instruction || shapes.shapeOf(instruction).hasBase())
      continue;
    if (instruction->mayReadFromMemory())
      return true;
    reached.insert_range(instruction->operand_values());
  }
  return false;
}

} // namespace

bool NearbyGather::mayApply(const AccessGroup &group, const ShapeAnalysis &shapes) {
  auto *access = dyn_cast<LoadInst>(group.leader);
  return access && group.members.size() == 1 && shapes.chunk().lanes == kLanes &&
         is_contained({8U, 16U, 32U}, access->getType()->getScalarSizeInBits()) &&
         shapes.chunk().abilities.hasPermute &&
         !dependsOnVaryingLoad(shapes, access->getPointerOperand()) &&
         isIndexable(shapes, access->getPointerOperand());
}

NearbyGather::NearbyGather(Emitter &emitter, LoadInst &access, unsigned part)
    : emitter_(&emitter), access_(&access),
      elementBytes_(access.getType()->getScalarSizeInBits() / 8) {
  IRBuilder<> &builder = emitter.builder;
  kNearbyGathers.add();
  const IndexedAddress address = *indexedAddress(emitter, access.getPointerOperand(), part);
  Value *indices = builder.CreateFreeze(address.indices);
  Value *first = builder.CreateExtractElement(indices, uint64_t{0});
  start_ = address.at(builder, first);
  offsets_ = builder.CreateMul(builder.CreateSub(indices, emitter.splat(first)),
                               ConstantInt::get(indices->getType(), address.scale));
  lastOffset_ = builder.CreateShuffleVector(offsets_, SmallVector<int>(kLanes, kLanes - 1));
}

Value *NearbyGather::applies(Value *mask) const {
  IRBuilder<> &builder = emitter_->builder;
  // A bit outside these marks an offset that is past the window or within an element.
  Value *stray = builder.CreateAnd(offsets_, ~(kWindowBytes - elementBytes_));
  Value *fits =
      builder.CreateAnd(builder.CreateIsNull(stray), builder.CreateICmpULE(offsets_, lastOffset_));
  return builder.CreateAndReduce(builder.CreateAnd(fits, mask));
}

Value *NearbyGather::load() const {
  IRBuilder<> &builder = emitter_->builder;
  const unsigned count = kRegisterBytes / elementBytes_;
  IntegerType *element = builder.getIntNTy(8 * elementBytes_);
  auto *registerType = FixedVectorType::get(element, count);
  Type *wordsType = offsets_->getType();

  // The window may pass the end of the object, so nothing after the last lane's element is read.
  Value *limit =
      builder.CreateShuffleVector(builder.CreateBitCast(offsets_, registerType),
                                  SmallVector<int>(count, count - kWordBytes / elementBytes_));
  const auto loadRegister = [&](unsigned firstByte) {
    SmallVector<Constant *> offsets;
    for (unsigned index : seq(count))
      offsets.push_back(ConstantInt::get(element, firstByte + index * elementBytes_));
    CallInst *loaded = builder.CreateMaskedLoad(
        registerType, builder.CreateConstGEP1_64(builder.getInt8Ty(), start_, firstByte), Align(1),
        builder.CreateICmpULE(ConstantVector::get(offsets), limit),
        Constant::getNullValue(registerType));
    loaded->setAAMetadata(access_->getAAMetadata());
    return builder.CreateBitCast(loaded, wordsType);
  };
  Value *lower = loadRegister(0);
  Value *words = builder.CreateLShr(offsets_, Log2_32(kWordBytes));
  Value *picked = emitter_->shapes.chunk().instructions->pickWords(
      builder, lower, loadRegister(kRegisterBytes), words);

  if (elementBytes_ < kWordBytes) {
    Value *bitInWord = builder.CreateShl(builder.CreateAnd(offsets_, kWordBytes - 1), 3);
    picked =
        builder.CreateTrunc(builder.CreateLShr(picked, bitInWord), emitter_->widenType(element));
  }
  return builder.CreateBitCast(picked, emitter_->widenType(access_->getType()));
}

} // namespace lanewise::simd
