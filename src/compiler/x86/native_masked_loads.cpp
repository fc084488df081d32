#include "compiler/x86/native_masked_loads.h"

#include "compiler/support/tally.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kNativeMaskedLoads("native-masked-loads", "+avx");

unsigned lengthOf(const Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

/// Integers of that width, which are negative where the mask is set.
Value *signsOf(IRBuilder<> &builder, Value *mask, unsigned bits) {
  Value *compared = nullptr;
  Type *type = mask->getType()->getWithNewBitWidth(bits);
  if (match(mask, m_SpecificICmp(CmpInst::ICMP_SLT, m_Value(compared), m_Zero())) &&
      compared->getType() == type)
    return compared;
  return builder.CreateSExt(mask, type);
}

/// Elements whose sign is clear are zero.
Value *loadBySigns(IRBuilder<> &builder, Value *address, Value *signs) {
  const unsigned length = lengthOf(signs);
  const unsigned bits = signs->getType()->getScalarSizeInBits();
  const bool isShort = length * bits <= 128;
  const unsigned pieceLength = (isShort ? 128 : 256) / bits;
  const Intrinsic::ID intrinsic =
      bits == 32 ? (isShort ? Intrinsic::x86_avx_maskload_ps : Intrinsic::x86_avx_maskload_ps_256)
                 : (isShort ? Intrinsic::x86_avx_maskload_pd : Intrinsic::x86_avx_maskload_pd_256);
  address = builder.CreateAddrSpaceCast(address, builder.getPtrTy());
  SmallVector<Value *> pieces;
  for (unsigned first = 0; first < length; first += pieceLength) {
    SmallVector<int> lanes;
    for (unsigned lane = first; lane < first + pieceLength; ++lane)
      lanes.push_back(static_cast<int>(std::min(lane, length)));
    Value *part =
        builder.CreateShuffleVector(signs, Constant::getNullValue(signs->getType()), lanes);
    Value *start = builder.CreateConstGEP1_64(builder.getIntNTy(bits), address, first);
    pieces.push_back(builder.CreateIntrinsic(intrinsic, {start, part}));
  }
  Value *whole = pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces);
  return builder.CreateBitCast(
      builder.CreateShuffleVector(whole, createSequentialMask(0, length, 0)), signs->getType());
}

} // namespace

void useNativeMaskedLoads(Function &function) {
  for (Instruction &load : make_early_inc_range(instructions(function))) {
    Value *address = nullptr;
    Value *mask = nullptr;
    Value *otherwise = nullptr;
    if (!match(&load, m_MaskedLoad(m_Value(address), m_Value(mask), m_Value(otherwise))) ||
        isa<Constant>(mask))
      continue;
    const unsigned bits =
        function.getDataLayout().getTypeSizeInBits(load.getType()->getScalarType());
    // LLVM loads narrower elements one by one.
    if (bits != 32 && bits != 64)
      continue;
    kNativeMaskedLoads.add();
    IRBuilder<> builder(&load);
    Value *loaded = builder.CreateBitOrPointerCast(
        loadBySigns(builder, address, signsOf(builder, mask, bits)), load.getType());
    if (!match(otherwise, m_CombineOr(m_Undef(), m_Zero())))
      loaded = builder.CreateSelect(mask, loaded, otherwise);
    load.replaceAllUsesWith(loaded);
    load.eraseFromParent();
  }
}

} // namespace lanewise::cpu
