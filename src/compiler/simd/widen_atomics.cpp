#include "compiler/simd/widen_atomics.h"

#include "compiler/simd/emit/lane_algebra.h"
#include "compiler/support/tally.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kCombinedAtomics("combined-atomics");

/// Null for an operation whose operands cannot be combined first.
Constant *identityOf(const AtomicRMWInst &update, Type *type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::UMax:
    return Constant::getNullValue(type);
  case AtomicRMWInst::And:
  case AtomicRMWInst::UMin:
    return Constant::getAllOnesValue(type);
  case AtomicRMWInst::Max:
    return ConstantInt::get(type, APInt::getSignedMinValue(bits));
  case AtomicRMWInst::Min:
    return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
  default:
    return nullptr;
  }
}

} // namespace

bool isCombinable(const Emitter &emitter, const AtomicRMWInst &update) {
  return emitter.shapeOf(update.getPointerOperand()).isUniform() &&
         identityOf(update, update.getType());
}

Value *combineAtomic(Emitter &emitter, AtomicRMWInst &update, unsigned part) {
  IRBuilder<> &builder = emitter.builder;
  kCombinedAtomics.add();
  emitter.remark(update, Remark::Kind::UniformAccess);
  const AtomicRMWInst::BinOp operation = update.getOperation();
  const auto combine = [&](Value *earlier, Value *later) {
    return buildAtomicRMWValue(operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation,
                               builder, earlier, later);
  };
  Constant *identity = identityOf(update, emitter.widenType(update.getType()));
  Value *operands = builder.CreateSelect(emitter.mask[part],
                                         emitter.vector(update.getValOperand(), part), identity);
  Value *before = emitter.choose(
      emitter.any(emitter.mask[part]),
      [&]() -> SmallVector<Value *> {
        Instruction *once = update.clone();
        once->setOperand(0, emitter.base(update.getPointerOperand(), part));
        once->setOperand(1, reduceLanes(builder, operands, combine));
        return {builder.Insert(once)};
      },
      [&]() -> SmallVector<Value *> { return {PoisonValue::get(update.getType())}; })[0];
  if (update.use_empty())
    return nullptr;
  Value *earlier =
      shiftLanes(builder, scanLanes(builder, operands, identity, combine), 1, identity);
  return buildAtomicRMWValue(operation, builder, emitter.splat(before), earlier);
}

} // namespace lanewise::simd
