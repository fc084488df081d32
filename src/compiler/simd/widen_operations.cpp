#include "compiler/simd/widen_operations.h"

#include "compiler/simd/analysis/full_iterations.h"
#include "compiler/simd/emit/bound_vote.h"
#include "compiler/simd/emit/lane_by_lane.h"
#include "compiler/simd/emit/linear_values.h"
#include "compiler/simd/widen_atomics.h"
#include "compiler/simd/widen_division.h"
#include "compiler/support/safe_division.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kVectorCalls("vector-calls");

bool isComposite(const Type *type) { return type->isAggregateType() || type->isVectorTy(); }

/// Widens one instruction for one part. Each method returns null if there is no vector form.
class PartWidener {
public:
  PartWidener(Emitter &emitter, Instruction &instruction, unsigned part)
      : emitter_(emitter), builder_(emitter.builder), instruction_(instruction), part_(part) {}

  Value *widen() {
    if (isa<SelectInst>(instruction_) && !instruction_.getOperand(0)->getType()->isVectorTy())
      return emitter_.blend(emitter_.compact(instruction_.getOperand(0), part_), operand(1),
                            operand(2));
    if (isa<FreezeInst>(instruction_))
      return builder_.CreateFreeze(operand(0));
    if (Value *member = accessMember())
      return member;
    if (auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction_))
      return widenIntrinsic(*intrinsic);
    if (isComposite(instruction_.getType()) || takesComposite())
      return nullptr;
    if (instruction_.isIntDivRem())
      return divide();
    if (isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, GetElementPtrInst>(instruction_))
      return copyWithVectors();
    return nullptr;
  }

private:
  Value *operand(unsigned index) { return emitter_.vector(instruction_.getOperand(index), part_); }

  bool takesComposite() const {
    return any_of(instruction_.operands(),
                  [](const Value *value) { return isComposite(value->getType()); });
  }

  Instruction *copyWithVectors() {
    Instruction *copy = instruction_.clone();
    copy->dropUnknownNonDebugMetadata();
    copy->mutateType(emitter_.widenType(instruction_.getType()));
    // An address mixes scalars and vectors, and may have been varying only because of a guard.
    const bool mixes = isa<GetElementPtrInst>(copy);
    for (Use &use : copy->operands())
      use.set(mixes ? emitter_.compact(use, part_) : emitter_.vector(use, part_));
    if (mixes && none_of(copy->operands(), [](Value *use) { return use->getType()->isVectorTy(); }))
      copy->setOperand(0, operand(0));
    return builder_.Insert(copy, instruction_.getName());
  }

  Value *accessMember() {
    if (const auto *extract = dyn_cast<ExtractValueInst>(&instruction_))
      return builder_.CreateExtractValue(operand(0), extract->getIndices());
    if (const auto *insert = dyn_cast<InsertValueInst>(&instruction_))
      return builder_.CreateInsertValue(operand(0), operand(1), insert->getIndices());
    if (!isa<ExtractElementInst, InsertElementInst>(instruction_))
      return nullptr;
    const auto *index =
        dyn_cast<ConstantInt>(instruction_.getOperand(instruction_.getNumOperands() - 1));
    if (!index || index->uge(memberCount(instruction_.getOperand(0)->getType())))
      return nullptr;
    const unsigned member = index->getZExtValue();
    return isa<ExtractElementInst>(instruction_)
               ? builder_.CreateExtractValue(operand(0), member)
               : builder_.CreateInsertValue(operand(0), operand(1), member);
  }

  Value *widenIntrinsic(IntrinsicInst &call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    const bool overflows = isa<WithOverflowInst>(call);
    if (call.getType()->isVectorTy() || takesComposite() ||
        !(isTriviallyVectorizable(id) || overflows || id == Intrinsic::frexp ||
          id == Intrinsic::arithmetic_fence))
      return nullptr;
    SmallVector<Value *> arguments;
    for (Use &argument : call.args()) {
      const bool staysScalar =
          isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
      if (staysScalar && !emitter_.shapeOf(argument).isUniform())
        return nullptr;
      arguments.push_back(staysScalar ? emitter_.base(argument, part_)
                                      : emitter_.vector(argument, part_));
    }
    return builder_.CreateIntrinsic(emitter_.widenType(call.getType()), id, arguments,
                                    isa<FPMathOperator>(call) ? &call : nullptr);
  }

  Value *divide() {
    if (Value *result = divideThroughFloats(emitter_, instruction_, part_))
      return result;
    Instruction *division = copyWithVectors();
    preventDivisionTrap(*division);
    return division;
  }

  Emitter &emitter_;
  IRBuilder<> &builder_;
  Instruction &instruction_;
  unsigned part_;
};

Value *widenModelledCall(Emitter &emitter, CallInst &call, unsigned part) {
  SmallVector<Value *> operands;
  for (Value *argument : call.args())
    operands.push_back(emitter.vector(argument, part));
  return emitter.chunk.calls->widen(emitter.builder, call, operands, emitter.mask[part]);
}

Value *callWithMask(Emitter &emitter, const CallInst &call, Function &vectorForm, unsigned part) {
  kVectorCalls.add();
  SmallVector<Value *> arguments;
  for (const auto [argument, parameter] : zip(call.args(), vectorForm.args()))
    arguments.push_back(parameter.getType() == argument->getType()
                            ? emitter.base(argument, part)
                            : emitter.vector(argument, part));
  Value *lanes = arguments.emplace_back(emitter.maskOf(part, emitter.shapeOf(&call).axes));
  const auto unlessVoid = [&](Value *result) {
    return SmallVector<Value *>(!call.getType()->isVoidTy(), result);
  };
  const SmallVector<Value *> results = emitter.choose(
      emitter.any(lanes),
      [&] { return unlessVoid(emitter.builder.CreateCall(&vectorForm, arguments)); },
      [&] { return unlessVoid(PoisonValue::get(vectorForm.getReturnType())); });
  return results.empty() ? nullptr : results.front();
}

Value *widenPart(Emitter &emitter, Instruction &instruction, unsigned part) {
  if (emitter.chunk.modelOf(instruction) != CallModel::Result::NotModelled)
    return widenModelledCall(emitter, cast<CallInst>(instruction), part);
  if (const auto *call = dyn_cast<CallInst>(&instruction); call && emitter.chunk.callees)
    if (Function *form =
            emitter.chunk.callees->vectorFormOf(*call, emitter.shapes, emitter.remarks()))
      return callWithMask(emitter, *call, *form, part);
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction);
      update && isCombinable(emitter, *update))
    return combineAtomic(emitter, *update, part);
  if (Value *vector = PartWidener(emitter, instruction, part).widen())
    return vector;
  emitter.remark(instruction, Remark::Kind::LaneByLane);
  return runLaneByLane(emitter, instruction, part);
}

} // namespace

void widenOperation(Emitter &emitter, Instruction &instruction) {
  // Hints that hold for lanes that are on may be false for a base.
  if (isHint(instruction))
    return;
  if (isa<FenceInst>(instruction)) {
    emitter.builder.Insert(instruction.clone());
    return;
  }

  if (isBoundVote(instruction)) {
    Value *vote = emitBoundVote(emitter, cast<CallInst>(instruction));
    emitter.widened(&instruction).base.assign(emitter.chunk.parts(), vote);
    return;
  }

  const Shape &shape = emitter.shapeOf(&instruction);
  const bool crossesLanes = instruction.mayReadOrWriteMemory() &&
                            emitter.chunk.modelOf(instruction) != CallModel::Result::NotModelled;
  if (shape.hasBase() && !crossesLanes)
    emitLinearValue(emitter, instruction);
  if (shape.isLinear() && !crossesLanes)
    return;
  Parts results = emitter.forEachPart(
      shape.axes, [&](unsigned part) { return widenPart(emitter, instruction, part); });
  Widened &widened = emitter.widened(&instruction);
  (shape.isLinear() ? widened.base : widened.vector) = std::move(results);
}

} // namespace lanewise::simd
