#include "compiler/simd/emit/linear_values.h"

#include "compiler/support/safe_division.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

class LinearValue {
public:
  LinearValue(Emitter &emitter, Instruction &instruction, unsigned part)
      : emitter_(emitter), builder_(emitter.builder), instruction_(instruction), part_(part),
        derivation_(emitter.shapes.derivationOf(&instruction)) {
    for (Value *operand : emitter.shapes.baseOperands(instruction))
      bases_.push_back(emitter.base(operand, part));
  }

  /// A clamp that passes its test changes nothing, and this base also suits the lanes that it
  /// leaves alone when it fails.
  Value *base() {
    const bool isClamp =
        isa<MinMaxIntrinsic>(instruction_) && derivation_.assumption != Assumption::None;
    return isClamp ? bases_[derivation_.operand] : apply(bases_);
  }

  Value *guard() {
    Value *holds = derivation_.assumption == Assumption::None ? nullptr : testAssumption();
    for (Value *operand : emitter_.shapes.baseOperands(instruction_))
      if (emitter_.shapeOf(operand).guarded) {
        Value *inherited = emitter_.guard(operand, part_);
        holds = holds ? builder_.CreateLogicalAnd(inherited, holds) : inherited;
      }
    return holds;
  }

private:
  Value *apply(ArrayRef<Value *> operands) {
    // `or disjoint` is a sum in the lanes that are on, and so must be one in the base.
    if (const auto *disjoint = dyn_cast<PossiblyDisjointInst>(&instruction_);
        disjoint && disjoint->isDisjoint())
      return builder_.CreateAdd(operands[0], operands[1]);

    Instruction *copy = instruction_.clone();
    for (auto [use, operand] : zip(copy->operands(), operands))
      use.set(operand->getType() == use->getType() ? operand
                                                   : builder_.CreateSExt(operand, use->getType()));
    const bool isOfLiveLane = emitter_.isFull(emitter_.mask[part_]) &&
                              derivation_.assumption == Assumption::None &&
                              !derivation_.shape.guarded;
    if (!isOfLiveLane || !derivation_.shape.isUniform()) {
      copy->dropPoisonGeneratingAnnotations();
      copy->dropUBImplyingAttrsAndMetadata();
    }
    builder_.Insert(copy, instruction_.getName());
    preventDivisionTrap(*copy);
    return copy;
  }

  Value *applyTo(Value *lane) {
    SmallVector<Value *, 4> operands = bases_;
    operands[derivation_.operand] = lane;
    return apply(operands);
  }

  Value *testAssumption() {
    const Value *tested = instruction_.getOperand(derivation_.operand);
    const Shape &shape = derivation_.testsWholeChunk ? emitter_.shapes.wholeShapeOf(tested)
                                                     : emitter_.shapeOf(tested);
    Value *first = bases_[derivation_.operand];
    const auto constant = [&](int64_t value) {
      return ConstantInt::get(first->getType(), value, true, true);
    };
    if (derivation_.assumption == Assumption::KeepsLaneBits) {
      Value *bits = constant(static_cast<int64_t>(laneBits(shape)));
      return builder_.CreateICmpEQ(builder_.CreateAnd(bases_[1 - derivation_.operand], bits), bits);
    }
    Value *low = builder_.CreateAdd(first, constant(shape.lowestOffset()));
    if (derivation_.assumption == Assumption::Misses)
      return builder_.CreateICmpUGT(builder_.CreateSub(bases_[1 - derivation_.operand], low),
                                    constant(shape.span()));

    Value *high = builder_.CreateAdd(first, constant(shape.highestOffset()));
    Value *ordered = builder_.getTrue();
    if (!shape.neverWraps(derivation_.asSigned))
      ordered = derivation_.asSigned ? builder_.CreateICmpSLE(low, high)
                                     : builder_.CreateICmpULE(low, high);
    if (isa<CastInst>(instruction_))
      return ordered;
    Value *atLow = applyTo(low);
    if (derivation_.assumption == Assumption::Translates)
      atLow = builder_.CreateAdd(atLow, constant(shape.span()));
    return builder_.CreateAnd(builder_.CreateICmpEQ(atLow, applyTo(high)), ordered);
  }

  Emitter &emitter_;
  IRBuilder<> &builder_;
  Instruction &instruction_;
  unsigned part_;
  const Derivation &derivation_;
  SmallVector<Value *, 4> bases_;
};

} // namespace

void emitLinearValue(Emitter &emitter, Instruction &instruction) {
  const Shape &shape = emitter.shapeOf(&instruction);
  const auto guardOf = [&](unsigned part) {
    return LinearValue(emitter, instruction, part).guard();
  };
  Widened result;
  if (shape.guarded)
    result.guard = emitter.forEachPart(shape.axes, guardOf);
  else if (emitter.shapes.isInsistedOn(instruction))
    emitter.forEachPart(emitter.shapes.derivationOf(&instruction).testsWholeChunk ? 0 : shape.axes,
                        [&](unsigned part) {
                          emitter.declineUnless(guardOf(part));
                          return nullptr;
                        });
  result.base = emitter.makeBases(
      instruction, [&](unsigned part) { return LinearValue(emitter, instruction, part).base(); });
  emitter.widened(&instruction) = std::move(result);
}

} // namespace lanewise::simd
