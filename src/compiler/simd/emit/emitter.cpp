#include "compiler/simd/emit/emitter.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace lanewise::simd {

unsigned memberCount(const Type *type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  if (type->isArrayTy())
    return type->getArrayNumElements();
  return type->isStructTy() ? type->getStructNumElements() : 0;
}

Type *memberType(Type *type, unsigned index) {
  return GetElementPtrInst::getTypeAtIndex(type, index);
}

Type *widenType(Type *type, unsigned lanes) {
  if (!type->isAggregateType() && !type->isVectorTy())
    return FixedVectorType::get(type, lanes);
  SmallVector<Type *> members;
  for (unsigned index = 0; index < memberCount(type); ++index)
    members.push_back(widenType(memberType(type, index), lanes));
  return StructType::get(type->getContext(), members);
}

Value *extractMember(IRBuilderBase &builder, Value *whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value *insertMember(IRBuilderBase &builder, Value *whole, Value *member, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, member, index)
                                        : builder.CreateInsertValue(whole, member, index);
}

Emitter::Emitter(const ShapeAnalysis &shapes, Function &output, Remarks *remarks)
    : shapes(shapes), chunk(shapes.chunk()),
      builder(BasicBlock::Create(output.getContext(), "entry", &output)), output_(output),
      remarks_(remarks) {}

Value *Emitter::base(Value *value, unsigned part) {
  return isa<Instruction, Argument>(value) ? values_.at(value).base[part] : value;
}

Value *Emitter::guard(Value *value, unsigned part) {
  return shapeOf(value).guarded ? values_.at(value).guard[part] : builder.getTrue();
}

Value *Emitter::vector(Value *value, unsigned part) {
  const Shape &shape = shapeOf(value);
  if (!shape.isLinear())
    return values_.at(value).vector[part];
  Value *first = base(value, part);
  if (shape.isUniform())
    return splat(first);
  Type *offsetType = builder.getIntNTy(baseBits(value->getType()));
  SmallVector<Constant *, 16> offsets;
  for (const int64_t offset : shape.offsets)
    offsets.push_back(ConstantInt::getSigned(offsetType, offset));
  if (first->getType()->isPointerTy())
    return builder.CreateGEP(builder.getInt8Ty(), first, ConstantVector::get(offsets));
  return builder.CreateAdd(splat(first), ConstantVector::get(offsets));
}

Value *Emitter::compact(Value *value, unsigned part) {
  return shapeOf(value).isUniform() ? base(value, part) : vector(value, part);
}

Parts Emitter::forEachPart(PartAxes axes, function_ref<Value *(unsigned)> make) const {
  Parts parts;
  for (unsigned part = 0; part < chunk.parts(); ++part) {
    const unsigned first = chunk.representative(part, axes);
    parts.push_back(first == part ? make(part) : parts[first]);
  }
  return parts;
}

PartAxes Emitter::separateAxes(const Value &value) const {
  return shapes.wholeShapeOf(&value).isLinear() ? 0 : shapeOf(&value).axes;
}

Parts Emitter::makeBases(const Value &value, function_ref<Value *(unsigned)> make) {
  const Shape &whole = shapes.wholeShapeOf(&value);
  if (!whole.isLinear())
    return forEachPart(shapeOf(&value).axes, make);
  Value *first = make(0);
  return forEachPart(shapeOf(&value).axes, [&](unsigned part) {
    const int64_t distance = whole.offset(part * chunk.lanes);
    if (distance == 0)
      return first;
    return first->getType()->isPointerTy()
               ? builder.CreateConstGEP1_64(builder.getInt8Ty(), first, distance)
               : builder.CreateAdd(first, ConstantInt::getSigned(first->getType(), distance));
  });
}

Type *Emitter::widenType(Type *type) const { return simd::widenType(type, chunk.lanes); }

Value *Emitter::splat(Value *scalar) {
  Type *type = widenType(scalar->getType());
  if (type->isVectorTy())
    return builder.CreateVectorSplat(chunk.lanes, scalar);
  Value *whole = PoisonValue::get(type);
  for (unsigned index = 0; index < memberCount(type); ++index)
    whole = builder.CreateInsertValue(whole, splat(extractMember(builder, scalar, index)), index);
  return whole;
}

Value *Emitter::blend(Value *condition, Value *ifTrue, Value *ifFalse) {
  if (!ifTrue->getType()->isStructTy())
    return builder.CreateSelect(condition, ifTrue, ifFalse);
  Value *whole = PoisonValue::get(ifTrue->getType());
  for (unsigned index = 0; index < memberCount(whole->getType()); ++index)
    whole = builder.CreateInsertValue(whole,
                                      blend(condition, builder.CreateExtractValue(ifTrue, index),
                                            builder.CreateExtractValue(ifFalse, index)),
                                      index);
  return whole;
}

Constant *Emitter::allLanes() const {
  return Constant::getAllOnesValue(widenType(Type::getInt1Ty(output_.getContext())));
}

Value *Emitter::maskOf(unsigned part, PartAxes axes) {
  Value *lanes = mask[part];
  for (unsigned other = part + 1; other < chunk.parts(); ++other)
    if (chunk.representative(other, axes) == part)
      lanes = unite(lanes, mask[other]);
  return lanes;
}

Value *Emitter::bitsOf(Value *lanes) {
  return builder.CreateBitCast(lanes, builder.getIntNTy(chunk.lanes));
}

Value *Emitter::any(Value *lanes) {
  return isFull(lanes) ? builder.getTrue() : builder.CreateIsNotNull(bitsOf(lanes));
}

Value *Emitter::unite(Value *left, Value *right) {
  return left == right ? left : builder.CreateOr(left, right);
}

BasicBlock *Emitter::newBlock(const Twine &name) {
  return BasicBlock::Create(output_.getContext(), name, &output_);
}

AllocaInst *Emitter::newVariable(Type *type) {
  BasicBlock &entry = output_.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

SmallVector<Value *> Emitter::choose(Value *condition, Arm likely, Arm unlikely) {
  if (condition == builder.getTrue())
    return likely();
  BasicBlock *first = newBlock("likely");
  BasicBlock *second = newBlock("unlikely");
  BasicBlock *after = newBlock("chosen");
  builder.CreateCondBr(builder.CreateFreeze(condition), first, second,
                       MDBuilder(output_.getContext()).createLikelyBranchWeights());
  SmallVector<Value *> merged;
  for (const auto &[block, arm] : {std::pair(first, likely), std::pair(second, unlikely)}) {
    builder.SetInsertPoint(block);
    for (const auto [index, value] : enumerate(arm())) {
      if (block == first)
        merged.push_back(PHINode::Create(value->getType(), 2, "", after));
      cast<PHINode>(merged[index])->addIncoming(value, builder.GetInsertBlock());
    }
    builder.CreateBr(after);
  }
  builder.SetInsertPoint(after);
  return merged;
}

void Emitter::declineUnless(Value *condition) {
  if (!decline_) {
    decline_ = newBlock("decline");
    IRBuilder<>(decline_).CreateRet(builder.getFalse());
  }
  BasicBlock *next = newBlock("confirmed");
  builder.CreateCondBr(builder.CreateFreeze(condition), next, decline_,
                       MDBuilder(output_.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(next);
}

void Emitter::remark(const Instruction &instruction, Remark::Kind kind, int64_t strideBytes) {
  if (!remarks_)
    return;
  Remark remark{
      .kind = kind, .isStore = isa<StoreInst>(instruction), .amount = AbsoluteValue(strideBytes)};
  if (kind == Remark::Kind::LaneByLane)
    remark.detail = instruction.isAtomic() ? "atomic" : instruction.getOpcodeName();
  remarks_->push_back({instruction.getDebugLoc(), std::move(remark)});
}

} // namespace lanewise::simd
