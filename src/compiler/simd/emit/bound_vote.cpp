#include "compiler/simd/emit/bound_vote.h"

using namespace llvm;

namespace lanewise::simd {

Value *emitBoundVote(Emitter &emitter, const CallInst &vote) {
  IRBuilder<> &builder = emitter.builder;
  const auto predicate =
      static_cast<CmpInst::Predicate>(cast<ConstantInt>(vote.getArgOperand(0))->getZExtValue());
  Value *counter = vote.getArgOperand(1);
  Value *bound = vote.getArgOperand(2);
  if (!emitter.shapeOf(counter).isLinear() || !emitter.shapeOf(bound).isUniform())
    return builder.getFalse();
  const PartAxes axes = emitter.separateAxes(*counter) | emitter.shapeOf(bound).axes;
  const bool isWhole = axes == 0 && emitter.shapes.wholeShapeOf(counter).isLinear();
  const Shape &shape = isWhole ? emitter.shapes.wholeShapeOf(counter) : emitter.shapeOf(counter);

  Value *all = builder.getTrue();
  emitter.forEachPart(isWhole ? 0 : axes | emitter.shapeOf(counter).axes, [&](unsigned part) {
    const auto lane = [&](int64_t offset) {
      return builder.CreateAdd(emitter.base(counter, part),
                               ConstantInt::getSigned(counter->getType(), offset));
    };
    Value *low = lane(shape.lowestOffset());
    Value *high = lane(shape.highestOffset());
    Value *nearest = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate) ? high : low;
    Value *ordered = builder.CreateICmp(
        CmpInst::isSigned(predicate) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, low, high);
    all = builder.CreateAnd(
        builder.CreateAnd(builder.CreateICmp(predicate, nearest, emitter.base(bound, part)),
                          ordered),
        all);
    return nullptr;
  });
  return builder.CreateFreeze(all);
}

} // namespace lanewise::simd
