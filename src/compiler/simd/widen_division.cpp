#include "compiler/simd/widen_division.h"

#include "compiler/support/tally.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kNarrowDivisions("narrow-divisions");
const Tally kWideDivisions("wide-divisions", "+avx512dq");

/// An estimate of a quotient up to this long is at most 1 too small.
constexpr unsigned kEstimateBits = 45;

class Division {
public:
  Division(Emitter &emitter, Instruction &scalar, unsigned part)
      : emitter_(emitter), builder_(emitter.builder), scalar_(scalar), part_(part),
        isSigned_(is_contained({Instruction::SDiv, Instruction::SRem}, scalar.getOpcode())),
        wantsQuotient_(is_contained({Instruction::SDiv, Instruction::UDiv}, scalar.getOpcode())),
        dividend_(emitter.vector(scalar.getOperand(0), part)),
        divisor_(emitter.vector(scalar.getOperand(1), part)) {}

  /// Up to 32 bits: the float has so many more that no rounding reaches the next whole number.
  Value *emitNarrow() {
    kNarrowDivisions.add();
    const bool isShort = scalar_.getType()->getIntegerBitWidth() <= 16;
    Type *real = isShort ? builder_.getFloatTy() : builder_.getDoubleTy();
    Value *dividend = toReal(dividend_, real, isSigned_);
    // The excess keeps a whole quotient from falling just short.
    Value *ratio =
        isDivisorReused()
            ? builder_.CreateFMul(dividend, reciprocal(isShort ? 1 + 0x1p-20 : 1 + 0x1p-40, real))
            : builder_.CreateFDiv(dividend, toReal(divisor_, real, isSigned_));
    Value *quotient = toInteger(ratio, isSigned_);
    return wantsQuotient_ ? quotient
                          : builder_.CreateSub(dividend_, builder_.CreateMul(quotient, divisor_));
  }

  /// 64 bits: long division of the magnitudes, by estimates that are never too large.
  Value *emitWide() {
    kWideDivisions.add();
    Value *inverse = reciprocal(1 - 0x1p-48, builder_.getDoubleTy());
    if (isSigned_)
      inverse = builder_.CreateUnaryIntrinsic(Intrinsic::fabs, inverse);
    Value *divisor = magnitude(divisor_);
    Value *remainder = magnitude(dividend_);
    Value *quotient = Constant::getNullValue(divisor->getType());
    for (unsigned steps = isQuotientShort() ? 1 : 2; steps > 0; --steps) {
      Value *estimate = toInteger(
          builder_.CreateFMul(toReal(remainder, builder_.getDoubleTy(), false), inverse), false);
      quotient = builder_.CreateAdd(quotient, estimate);
      remainder = builder_.CreateSub(remainder, builder_.CreateMul(estimate, divisor));
    }
    if (!wantsQuotient_)
      return withSignOf(dividend_,
                        builder_.CreateBinaryIntrinsic(Intrinsic::umin, remainder,
                                                       builder_.CreateSub(remainder, divisor)));
    Value *missing =
        builder_.CreateZExt(builder_.CreateICmpUGE(remainder, divisor), divisor->getType());
    return withSignOf(builder_.CreateXor(dividend_, divisor_),
                      builder_.CreateAdd(quotient, missing));
  }

private:
  bool isDivisorReused() const {
    const Loop *loop = emitter_.shapes.flow().loops().getLoopFor(scalar_.getParent());
    Value *divisor = scalar_.getOperand(1);
    return emitter_.shapeOf(divisor).isUniform() || (loop && loop->isLoopInvariant(divisor));
  }

  bool isQuotientShort() const {
    const KnownBits dividend = computeKnownBits(scalar_.getOperand(0), scalar_.getDataLayout());
    const KnownBits divisor = computeKnownBits(scalar_.getOperand(1), scalar_.getDataLayout());
    if (isSigned_ && !(dividend.isNonNegative() && divisor.isNonNegative()))
      return false;
    return dividend.countMaxActiveBits() <= kEstimateBits + divisor.getMinValue().getActiveBits();
  }

  /// One division serves all lanes if the divisor is uniform.
  Value *reciprocal(double numerator, Type *real) {
    Value *divisor = toReal(emitter_.compact(scalar_.getOperand(1), part_), real, isSigned_);
    Value *ratio = builder_.CreateFDiv(ConstantFP::get(divisor->getType(), numerator), divisor);
    return ratio->getType()->isVectorTy() ? ratio : emitter_.splat(ratio);
  }

  Value *toReal(Value *integer, Type *real, bool isSigned) {
    return builder_.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, integer,
                               integer->getType()->getWithNewType(real));
  }

  Value *toInteger(Value *ratio, bool isSigned) {
    return builder_.CreateFreeze(builder_.CreateCast(
        isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, dividend_->getType()));
  }

  Value *magnitude(Value *value) { return withSignOf(value, value); }

  Value *withSignOf(Value *sign, Value *value) {
    return isSigned_
               ? builder_.CreateSelect(builder_.CreateIsNeg(sign), builder_.CreateNeg(value), value)
               : value;
  }

  Emitter &emitter_;
  IRBuilder<> &builder_;
  Instruction &scalar_;
  unsigned part_;
  bool isSigned_;
  bool wantsQuotient_;
  Value *dividend_;
  Value *divisor_;
};

} // namespace

Value *divideThroughFloats(Emitter &emitter, Instruction &division, unsigned part) {
  const unsigned bits = division.getType()->getIntegerBitWidth();
  const auto *constant = dyn_cast<ConstantInt>(division.getOperand(1));
  if (bits <= 32)
    return constant ? nullptr : Division(emitter, division, part).emitNarrow();
  if (bits != 64 || !emitter.chunk.abilities.convertsLongs ||
      (constant && constant->getValue().isPowerOf2()))
    return nullptr;
  return Division(emitter, division, part).emitWide();
}

} // namespace lanewise::simd
