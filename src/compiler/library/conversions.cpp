// convert_TYPE[_sat][_ROUNDING]. Directed rounding is done with comparisons and integer steps, so
// it needs no change of the processor's mode.
#include "compiler/library/conversions.h"

#include "compiler/kernel/program_options.h"
#include "compiler/library/expanders.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>

using namespace llvm;

namespace lanewise {
namespace {

struct IntegerRange {
  unsigned bits;
  bool isSigned;

  /// Leaves out the sign.
  unsigned valueBits() const { return bits - isSigned; }
  APInt lowest() const { return isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits); }
  APInt highest() const { return APInt::getLowBitsSet(bits, valueBits()); }
};

Type *bitsTypeOf(Type *type) {
  return type->getWithNewType(Type::getIntNTy(type->getContext(), type->getScalarSizeInBits()));
}

/// Moves the magnitude by a number of representable values.
Value *stepMagnitude(IRBuilderBase &builder, Value *value, Value *steps) {
  Value *bits = builder.CreateBitCast(value, steps->getType());
  return builder.CreateBitCast(builder.CreateAdd(bits, steps), value->getType());
}

/// Turns a result that was rounded towards zero into one of another directed mode.
Value *roundOutwards(IRBuilderBase &builder, Value *truncated, Value *isInexact, Value *isNegative,
                     Rounding rounding) {
  if (rounding == Rounding::Zero)
    return truncated;
  Value *pointsOutwards = rounding == Rounding::Down ? isNegative : builder.CreateNot(isNegative);
  Value *grows = builder.CreateAnd(isInexact, pointsOutwards);
  return stepMagnitude(builder, truncated,
                       builder.CreateZExt(grows, bitsTypeOf(truncated->getType())));
}

/// In a program built with directed rounding, instructions do not round to nearest.
bool instructionsRound(const IRBuilderBase &builder, Rounding rounding) {
  return rounding == Rounding::Nearest &&
         programOptionsOf(*builder.GetInsertBlock()->getParent()).floatMode.roundsToNearest();
}

/// Turns a result that was rounded towards zero into the nearest, given how what was lost compares
/// with half a step.
Value *roundToEven(IRBuilderBase &builder, Value *truncated, Value *isOverHalf, Value *isHalf) {
  Type *bitsType = bitsTypeOf(truncated->getType());
  Value *isOdd = builder.CreateTrunc(builder.CreateBitCast(truncated, bitsType), isHalf->getType());
  Value *grows = builder.CreateOr(isOverHalf, builder.CreateAnd(isHalf, isOdd));
  return stepMagnitude(builder, truncated, builder.CreateZExt(grows, bitsType));
}

struct Truncation {
  Value *value;
  Value *isInexact;
};

Truncation narrowTowardsZero(IRBuilderBase &builder, Value *value, Type *type) {
  Value *nearest = builder.CreateFPTrunc(value, type);
  Value *widened = builder.CreateFPExt(nearest, value->getType());
  Value *grew = builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, widened),
                                      builder.CreateUnaryIntrinsic(Intrinsic::fabs, value));
  return {stepMagnitude(builder, nearest, builder.CreateSExt(grew, bitsTypeOf(type))),
          builder.CreateFCmpONE(widened, value)};
}

/// Keeps inexactness in the last bit, so that a second rounding gives what a single one would.
Value *narrowToOdd(IRBuilderBase &builder, Value *value, Type *type) {
  const auto [truncated, isInexact] = narrowTowardsZero(builder, value, type);
  Type *bitsType = bitsTypeOf(type);
  Value *bits = builder.CreateOr(builder.CreateBitCast(truncated, bitsType),
                                 builder.CreateZExt(isInexact, bitsType));
  return builder.CreateBitCast(bits, type);
}

Value *narrowToNearest(IRBuilderBase &builder, Value *value, Value *truncated) {
  const auto magnitude = [&](Value *number) {
    return builder.CreateUnaryIntrinsic(Intrinsic::fabs,
                                        builder.CreateFPExt(number, value->getType()));
  };
  // The step to the odd or even partner, which unlike the next number is never infinite.
  Value *bits = builder.CreateBitCast(truncated, bitsTypeOf(truncated->getType()));
  Value *partner = builder.CreateBitCast(builder.CreateXor(bits, 1), truncated->getType());
  Value *kept = magnitude(truncated);
  Value *step = magnitude(builder.CreateFSub(magnitude(partner), kept));
  Value *lost = builder.CreateFSub(magnitude(value), kept);
  Value *twiceLost = builder.CreateFAdd(lost, lost);
  Value *isOverHalf = builder.CreateFCmpOGT(twiceLost, step);
  return roundToEven(builder, truncated, isOverHalf, builder.CreateFCmpOEQ(twiceLost, step));
}

Value *integerToFloat(IRBuilderBase &builder, Value *value, IntegerRange source, Type *type,
                      Rounding rounding) {
  if (type->getScalarType()->isHalfTy()) {
    Type *single = type->getWithNewType(builder.getFloatTy());
    // An integer that is inexact in single precision overflows half precision in any mode.
    return emitFloatToFloat(
        builder, integerToFloat(builder, value, source, single, Rounding::Nearest), type, rounding);
  }
  const unsigned precision = type->getFPMantissaWidth();
  if (instructionsRound(builder, rounding) || source.bits <= precision)
    return source.isSigned ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);

  Type *integer = value->getType();
  Value *isNegative = source.isSigned ? builder.CreateIsNeg(value)
                                      : ConstantInt::getFalse(integer->getWithNewBitWidth(1));
  Value *magnitude = builder.CreateSelect(isNegative, builder.CreateNeg(value), value);
  Value *leadingZeros = builder.CreateBinaryIntrinsic(
      Intrinsic::ctlz, builder.CreateOr(magnitude, 1), builder.getFalse());
  Value *excessBits =
      ConstantInt::get(integer, APInt::getLowBitsSet(source.bits, source.bits - precision));
  Value *lostBits = builder.CreateLShr(excessBits, leadingZeros);
  Value *lost = builder.CreateAnd(magnitude, lostBits);
  Value *truncated = builder.CreateUIToFP(builder.CreateSub(magnitude, lost), type);
  Value *rounded = nullptr;
  if (rounding == Rounding::Nearest) {
    Value *half = builder.CreateAdd(builder.CreateLShr(lostBits, 1), ConstantInt::get(integer, 1));
    Value *isOverHalf = builder.CreateICmpUGT(lost, half);
    rounded = roundToEven(builder, truncated, isOverHalf, builder.CreateICmpEQ(lost, half));
  } else {
    rounded =
        roundOutwards(builder, truncated, builder.CreateIsNotNull(lost), isNegative, rounding);
  }
  return builder.CreateSelect(isNegative, builder.CreateFNeg(rounded), rounded);
}

/// Leaves rounding towards zero to the conversion that follows.
Value *roundToInteger(IRBuilderBase &builder, Value *value, Rounding rounding) {
  switch (rounding) {
  case Rounding::Nearest:
    return builder.CreateUnaryIntrinsic(Intrinsic::roundeven, value);
  case Rounding::Up:
    return builder.CreateUnaryIntrinsic(Intrinsic::ceil, value);
  case Rounding::Down:
    return builder.CreateUnaryIntrinsic(Intrinsic::floor, value);
  case Rounding::Zero:
    break;
  }
  return value;
}

/// Poison if out of range.
Value *castToInteger(IRBuilderBase &builder, Value *value, IntegerRange target, Type *type) {
  if (target.bits < 32)
    return builder.CreateTrunc(builder.CreateFPToSI(value, type->getWithNewBitWidth(32)), type);
  return target.isSigned ? builder.CreateFPToSI(value, type) : builder.CreateFPToUI(value, type);
}

/// LLVM's own saturating conversions are compiled one component at a time on x86.
Value *saturateToInteger(IRBuilderBase &builder, Value *value, IntegerRange target, Type *type,
                         Rounding rounding) {
  Type *real = value->getType();
  const double limit = std::ldexp(1.0, static_cast<int>(target.valueBits()));
  if (target.isSigned)
    value =
        builder.CreateSelect(builder.CreateFCmpORD(value, value), value, ConstantFP::getZero(real));
  // This also turns a NaN into an unsigned type's zero.
  Value *lowest = ConstantFP::get(real, target.isSigned ? -limit : 0.0);
  value = builder.CreateSelect(builder.CreateFCmpOGT(value, lowest), value, lowest);

  if (static_cast<int>(target.valueBits()) <= real->getFPMantissaWidth()) {
    Value *highest = ConstantFP::get(real, limit - 1);
    value = builder.CreateSelect(builder.CreateFCmpOLT(value, highest), value, highest);
    return castToInteger(builder, roundToInteger(builder, value, rounding), target, type);
  }
  return builder.CreateSelect(
      builder.CreateFCmpOLT(value, ConstantFP::get(real, limit)),
      castToInteger(builder, roundToInteger(builder, value, rounding), target, type),
      ConstantInt::get(type, target.highest()));
}

Value *saturateInteger(IRBuilderBase &builder, Value *value, IntegerRange source,
                       IntegerRange target) {
  Type *type = value->getType();
  if (source.isSigned && (!target.isSigned || target.bits < source.bits))
    value = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, value, ConstantInt::get(type, target.lowest().sextOrTrunc(source.bits)));
  if (target.valueBits() < source.valueBits())
    value = builder.CreateBinaryIntrinsic(
        source.isSigned ? Intrinsic::smin : Intrinsic::umin, value,
        ConstantInt::get(type, target.highest().zextOrTrunc(source.bits)));
  return value;
}

struct Conversion {
  const ScalarType *target;
  bool saturates;
  Rounding rounding;

  Value *operator()(const BuiltinCall &call) const {
    IRBuilderBase &builder = call.builder;
    Value *value = call.operand(0);
    Type *type = call.resultType();
    const ScalarType &source = *call.parameter(0).scalar;
    const IntegerRange from{source.bits, source.isSigned};
    const IntegerRange to{target->bits, target->isSigned};

    if (target->isFloat)
      return source.isFloat ? emitFloatToFloat(builder, value, type, rounding)
                            : integerToFloat(builder, value, from, type, rounding);
    if (!source.isFloat)
      return builder.CreateIntCast(saturates ? saturateInteger(builder, value, from, to) : value,
                                   type, source.isSigned);
    if (source.bits == 16)
      value = builder.CreateFPExt(value, type->getWithNewType(builder.getFloatTy()));
    if (saturates)
      return saturateToInteger(builder, value, to, type, rounding);
    value = roundToInteger(builder, value, rounding);
    return call.library.hasDefiniteCasts()
               ? emitDefiniteCast(builder, value, type, to.isSigned)
               : builder.CreateFreeze(castToInteger(builder, value, to, type));
  }
};

} // namespace

std::optional<Rounding> consumeRoundingSuffix(StringRef &text) {
  if (text.consume_front("_rte"))
    return Rounding::Nearest;
  if (text.consume_front("_rtp"))
    return Rounding::Up;
  if (text.consume_front("_rtn"))
    return Rounding::Down;
  if (text.consume_front("_rtz"))
    return Rounding::Zero;
  return std::nullopt;
}

Value *emitFloatToFloat(IRBuilderBase &builder, Value *value, Type *type, Rounding rounding) {
  const unsigned sourceBits = value->getType()->getScalarSizeInBits();
  if (type->getScalarSizeInBits() >= sourceBits)
    return builder.CreateFPCast(value, type);
  // Few processors convert from double to half precision in one step.
  if (sourceBits == 64 && type->getScalarType()->isHalfTy())
    value = narrowToOdd(builder, value, type->getWithNewType(builder.getFloatTy()));
  if (instructionsRound(builder, rounding))
    return builder.CreateFPTrunc(value, type);

  const auto [truncated, isInexact] = narrowTowardsZero(builder, value, type);
  if (rounding == Rounding::Nearest)
    return narrowToNearest(builder, value, truncated);
  Value *isNegative = builder.CreateFCmpOLT(value, ConstantFP::getZero(value->getType()));
  return roundOutwards(builder, truncated, isInexact, isNegative, rounding);
}

Value *emitDefiniteCast(IRBuilderBase &builder, Value *value, Type *type, bool isSigned) {
  if (value->getType()->getScalarSizeInBits() < 32)
    value = builder.CreateFPExt(value, type->getWithNewType(builder.getFloatTy()));
  const unsigned bits = type->getScalarSizeInBits();
  if (!isSigned && bits >= 32)
    return saturateToInteger(builder, value, {bits, isSigned}, type, Rounding::Zero);

  const IntegerRange wide{std::max(bits, 32U), true};
  Type *wideType = type->getWithNewBitWidth(wide.bits);
  Value *limit =
      ConstantFP::get(value->getType(), std::ldexp(1.0, static_cast<int>(wide.valueBits())));
  Value *fits = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, value), limit);
  Value *cast = builder.CreateFPToSI(value, wideType);
  return builder.CreateTrunc(
      builder.CreateSelect(fits, cast, ConstantInt::get(wideType, wide.lowest())), type);
}

Expander findConversion(const Signature &signature) {
  StringRef name = signature.name;
  if (!name.consume_front("convert_") || signature.parameters.size() != 1 ||
      !signature.parameters[0].scalar)
    return nullptr;
  const ScalarType *target = findScalarType(name.take_while(isAlpha));
  name = name.drop_while(isAlnum);
  const bool saturates = name.consume_front("_sat");
  const std::optional<Rounding> rounding = consumeRoundingSuffix(name);
  if (!target || !name.empty())
    return nullptr;
  return Conversion{target, saturates,
                    rounding.value_or(target->isFloat ? Rounding::Nearest : Rounding::Zero)};
}

} // namespace lanewise
