#include "compiler/simd/analysis/shape_rules.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

// A guess about lanes is worth a test only if it fails in few chunks.
constexpr uint64_t kChunksPerFailure = 4;
constexpr unsigned kMostLowBits = 40;

/// How many of the base's lowest bits are known.
unsigned knownLowBits(const Shape &shape) {
  return std::min((shape.base.Zero | shape.base.One).countr_one(), kMostLowBits);
}

/// A lane's value less the unknown part of the base, which is a multiple of 2^bits.
int64_t residue(const Shape &shape, unsigned bits, unsigned lane) {
  return static_cast<int64_t>(shape.base.One.getLoBits(bits).getZExtValue()) + shape.offset(lane);
}

/// Whether all lanes agree in every bit from `bits` up.
bool agreesAbove(const Shape &shape, unsigned bits) {
  const int64_t first = residue(shape, bits, 0);
  return first + shape.lowestOffset() >= 0 && (first + shape.highestOffset()) >> bits == 0;
}

std::optional<int64_t> constantOf(const Shape &shape) {
  if (shape.offsets.empty() && shape.base.isConstant())
    return shape.base.getConstant().trySExtValue();
  return std::nullopt;
}

bool rangesOverManyChunks(const Shape &shape) {
  return (shape.base.getMaxValue() - shape.base.getMinValue())
      .uge((kChunksPerFailure - 1) * shape.span());
}

int64_t applyBitwise(unsigned opcode, int64_t left, int64_t right) {
  if (opcode == Instruction::And)
    return left & right;
  return opcode == Instruction::Or ? left | right : left ^ right;
}

bool isClamp(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && (isa<MinMaxIntrinsic>(call) ||
                  is_contained({Intrinsic::usub_sat, Intrinsic::abs}, call->getIntrinsicID()));
}

bool isDisjointOr(const Instruction &instruction) {
  const auto *disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
  return disjoint && disjoint->isDisjoint();
}

class Rules {
public:
  Rules(const Instruction &instruction, const ShapeContext &context)
      : instruction_(instruction), context_(context) {}

  Derivation derive() const {
    if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction_))
      return {offsetPointer(*address)};
    if (all_of(instruction_.operands(),
               [&](const Value *value) { return context_.shapeOf(value).offsets.empty(); }))
      return {Shape::uniform(resultBase())};
    if (!instruction_.getType()->isIntOrPtrTy() || baseBits(instruction_.getType()) > 64)
      return {};
    if (isDisjointOr(instruction_))
      return {add(1)};

    switch (instruction_.getOpcode()) {
    case Instruction::Add:
      return {add(1)};
    case Instruction::Sub:
      return {add(-1)};
    case Instruction::Mul:
    case Instruction::Shl:
      return {scale()};
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      return bitwise();
    case Instruction::LShr:
    case Instruction::AShr:
      return shiftRight(instruction_.getOpcode() == Instruction::AShr);
    case Instruction::UDiv:
    case Instruction::SDiv:
      return divide(Assumption::Flattens, instruction_.getOpcode() == Instruction::SDiv);
    case Instruction::URem:
    case Instruction::SRem:
      return divide(Assumption::Translates, instruction_.getOpcode() == Instruction::SRem);
    case Instruction::ZExt:
    case Instruction::SExt:
      return extend(instruction_.getOpcode() == Instruction::SExt);
    case Instruction::IntToPtr:
      return {operand(0).base.getBitWidth() == 64 ? sameOffsets(0) : Shape::varying()};
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::AddrSpaceCast:
    case Instruction::Freeze:
      return {sameOffsets(0)};
    case Instruction::Select:
      return {operand(1).join(operand(2))};
    case Instruction::ICmp:
      return compare(cast<ICmpInst>(instruction_));
    default:
      if (const auto *bound = dyn_cast<MinMaxIntrinsic>(&instruction_))
        return clamp(bound->isSigned());
      // What LLVM makes of max(id - n, 0), and the mirrored border abs(id - n).
      if (isClamp(instruction_) && operand(1).offsets.empty())
        return guess(Assumption::Translates, 0, !isa<SaturatingInst>(instruction_));
      return {};
    }
  }

private:
  const Shape &operand(unsigned index) const {
    return context_.shapeOf(instruction_.getOperand(index));
  }

  Shape linear(function_ref<int64_t(unsigned)> offsetOf) const {
    return Shape::linear(resultBase(), context_.lanes, offsetOf);
  }

  Shape sameOffsets(unsigned index) const {
    return linear([&](unsigned lane) { return operand(index).offset(lane); });
  }

  // Flags such as nsw are of no use here: they say nothing about a lane 0 that is off.
  KnownBits resultBase() const {
    const unsigned bits = baseBits(instruction_.getType());
    if (!instruction_.getType()->isIntegerTy() || instruction_.getNumOperands() == 0)
      return {bits};
    const KnownBits &left = operand(0).base;
    const KnownBits &right = operand(instruction_.getNumOperands() - 1).base;
    const bool shiftsInRange = right.isConstant() && right.getConstant().ult(bits);
    switch (isDisjointOr(instruction_) ? Instruction::Add : instruction_.getOpcode()) {
    case Instruction::Add:
      return KnownBits::add(left, right);
    case Instruction::Sub:
      return KnownBits::sub(left, right);
    case Instruction::Mul:
      return KnownBits::mul(left, right);
    case Instruction::Shl:
      return right.getMinValue().ult(bits) ? KnownBits::shl(left, right) : KnownBits(bits);
    case Instruction::LShr:
      return shiftsInRange ? KnownBits::lshr(left, right) : KnownBits(bits);
    case Instruction::AShr:
      return shiftsInRange ? KnownBits::ashr(left, right) : KnownBits(bits);
    case Instruction::And:
      return left & right;
    case Instruction::Or:
      return left | right;
    case Instruction::Xor:
      return left ^ right;
    case Instruction::ZExt:
    case Instruction::Trunc:
    case Instruction::Freeze:
      return left.zextOrTrunc(bits);
    case Instruction::SExt:
      return left.sext(bits);
    case Instruction::Select:
      return operand(1).base.intersectWith(right);
    default:
      return {bits};
    }
  }

  Shape add(int64_t sign) const {
    return linear(
        [&](unsigned lane) { return operand(0).offset(lane) + sign * operand(1).offset(lane); });
  }

  Shape scale() const {
    const bool shifts = instruction_.getOpcode() == Instruction::Shl;
    const unsigned scaled = shifts || operand(1).offsets.empty() ? 0 : 1;
    const std::optional<int64_t> constant = constantOf(operand(1 - scaled));
    if (!constant || (shifts && static_cast<uint64_t>(*constant) >= operand(0).base.getBitWidth()))
      return Shape::varying();
    const uint64_t factor = shifts ? uint64_t{1} << *constant : *constant;
    return linear(
        [&](unsigned lane) { return static_cast<int64_t>(factor * operand(scaled).offset(lane)); });
  }

  Derivation bitwise() const {
    const unsigned opcode = instruction_.getOpcode();
    const unsigned index = operand(0).offsets.empty() ? 1 : 0;
    const Shape &value = operand(index);
    const Shape &other = operand(1 - index);

    const unsigned shared = std::min(knownLowBits(value), knownLowBits(other));
    if (agreesAbove(value, shared) && agreesAbove(other, shared))
      return {linear([&](unsigned lane) {
        return applyBitwise(opcode, residue(value, shared, lane), residue(other, shared, lane));
      })};

    const std::optional<int64_t> mask = constantOf(other);
    if (!mask) {
      if (opcode == Instruction::And && other.offsets.empty() && laneBits(value))
        return {sameOffsets(index), Assumption::KeepsLaneBits, index};
      return {};
    }

    // A mask that treats all unknown bits alike lets carries into them pass, or drops them.
    const unsigned low = knownLowBits(value);
    unsigned used = value.base.getBitWidth();
    if (opcode == Instruction::And && value.neverWraps(false))
      used = std::max(1U, (value.base.getMaxValue() + value.highestOffset()).getActiveBits());
    const int64_t relevant = SignExtend64(*mask, used);
    if (relevant >> low == 0 || relevant >> low == -1)
      return {linear([&](unsigned lane) {
        return applyBitwise(opcode, residue(value, low, lane), relevant);
      })};
    if (opcode == Instruction::And && isMask_64(*mask) && spansManyChunks(*mask, value))
      return {sameOffsets(index), Assumption::Translates, index};
    return {};
  }

  Derivation shiftRight(bool asSigned) const {
    const Shape &value = operand(0);
    const unsigned bits = value.base.getBitWidth();
    const std::optional<int64_t> amount = constantOf(operand(1));
    if (!amount)
      return operand(1).offsets.empty() ? guess(Assumption::Flattens, 0, asSigned) : Derivation{};
    if (static_cast<uint64_t>(*amount) >= bits)
      return {};
    const unsigned low = std::min(knownLowBits(value), bits - 1);
    if (agreesAbove(value, low) || (*amount <= low && value.neverWraps(asSigned)))
      return {linear([&](unsigned lane) { return residue(value, low, lane) >> *amount; })};
    if (spansManyChunks(uint64_t{1} << *amount, value))
      return guess(Assumption::Flattens, 0, asSigned);
    return {};
  }

  Derivation divide(Assumption assumption, bool asSigned) const {
    const std::optional<int64_t> divisor = constantOf(operand(1));
    if (!operand(1).offsets.empty() || (divisor && !spansManyChunks(*divisor, operand(0))))
      return {};
    return guess(assumption, 0, asSigned);
  }

  Derivation extend(bool asSigned) const {
    if (operand(0).neverWraps(asSigned))
      return {sameOffsets(0)};
    return {sameOffsets(0), Assumption::Translates, 0, asSigned};
  }

  Derivation compare(const ICmpInst &comparison) const {
    if (!comparison.getOperand(0)->getType()->isIntegerTy())
      return {};
    return guessAgainstUniform(comparison.isEquality() ? Assumption::Misses : Assumption::Flattens,
                               comparison.isSigned());
  }

  Derivation guessAgainstUniform(Assumption assumption, bool asSigned) const {
    const unsigned index = operand(0).offsets.empty() ? 1 : 0;
    return operand(1 - index).offsets.empty() ? guess(assumption, index, asSigned) : Derivation{};
  }

  Derivation clamp(bool asSigned) const {
    const unsigned index = operand(0).offsets.empty() ? 1 : 0;
    if (!operand(1 - index).offsets.empty())
      return {};
    Derivation derivation{sameOffsets(index), Assumption::Translates, index, asSigned};
    derivation.shape.isClipped = !rangesOverManyChunks(operand(index));
    return derivation;
  }

  Derivation guess(Assumption assumption, unsigned index, bool asSigned) const {
    if (!rangesOverManyChunks(operand(index)))
      return {};
    return {assumption == Assumption::Translates ? sameOffsets(index)
                                                 : Shape::uniform(resultBase()),
            assumption, index, asSigned};
  }

  static bool spansManyChunks(uint64_t period, const Shape &value) {
    return period / kChunksPerFailure > static_cast<uint64_t>(value.span());
  }

  Shape offsetPointer(const GetElementPtrInst &address) const {
    if (address.getType()->isVectorTy())
      return Shape::varying();
    SmallVector<int64_t, 16> offsets;
    for (unsigned lane = 0; lane < context_.lanes; ++lane)
      offsets.push_back(operand(0).offset(lane));
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      const Value *index = narrowIndex(address, step.getOperand(), context_.smallObjects);
      const Shape &shape = context_.shapeOf(index);
      if (!shape.hasBase())
        return Shape::varying();
      if (shape.offsets.empty())
        continue;
      const uint64_t stride = step.getSequentialElementStride(address.getDataLayout());
      if (!isUInt<32>(stride) || !step.getOperand()->getType()->isIntegerTy(64))
        return Shape::varying();
      for (unsigned lane = 0; lane < context_.lanes; ++lane)
        offsets[lane] += static_cast<int64_t>(stride) * shape.offset(lane);
    }
    return linear([&](unsigned lane) { return offsets[lane]; });
  }

  const Instruction &instruction_;
  const ShapeContext &context_;
};

} // namespace

bool hasShapeRule(const Instruction &instruction) {
  return instruction.getType()->isIntOrPtrTy() &&
         (isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, FreezeInst>(
              instruction) ||
          isClamp(instruction));
}

Derivation deriveShape(const Instruction &instruction, const ShapeContext &context) {
  Derivation derivation = Rules(instruction, context).derive();
  return derivation.shape.hasBase() ? derivation : Derivation{};
}

unsigned baseBits(const Type *type) {
  if (type->isIntegerTy())
    return type->getIntegerBitWidth();
  return type->isPointerTy() ? 64 : 1;
}

uint64_t laneBits(const Shape &shape) {
  const unsigned low = knownLowBits(shape);
  if (!agreesAbove(shape, low))
    return 0;
  uint64_t bits = 0;
  for (unsigned lane = 0; lane < shape.offsets.size(); ++lane)
    bits |= residue(shape, low, lane) ^ residue(shape, low, 0);
  return bits;
}

Value *narrowIndex(const GetElementPtrInst &address, Value *index, bool smallObjects) {
  using namespace PatternMatch;
  Value *narrow = nullptr;
  if (smallObjects && address.isInBounds() && match(index, m_ZExtOrSExt(m_Value(narrow))) &&
      narrow->getType()->isIntegerTy(32))
    return narrow;
  return index;
}

} // namespace lanewise::simd
