// The extensions for sub-groups, built from three collectives: ballot, shuffle and broadcast. A
// sub-group has at most 64 work-items, so a uint4 mask is handled as its low 64 bits.
#include "compiler/kernel/group_operations.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/kernel/work_item_functions.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

using Builder = IRBuilderBase;

Value *ballot(Builder &builder, Value *predicate) {
  return emitCollective(
      builder, {CollectiveScope::SubGroup, CollectiveKind::Ballot},
      builder.CreateZExt(builder.CreateIsNotNull(predicate), builder.getInt32Ty()));
}

Value *activeItems(Builder &builder) { return ballot(builder, builder.getTrue()); }

Value *width(Builder &builder) {
  return emitImplicitQuery(builder, {ImplicitValue::SubGroupWidth});
}

Value *shuffle(Builder &builder, Value *value, Value *source) {
  return emitExchange(builder, {CollectiveScope::SubGroup, CollectiveKind::Shuffle}, value,
                      builder.CreateURem(source, width(builder)));
}

Value *maskToVector(Builder &builder, Value *mask) {
  Value *words = builder.CreateBitCast(mask, FixedVectorType::get(builder.getInt32Ty(), 2));
  return builder.CreateShuffleVector(words, Constant::getNullValue(words->getType()), {0, 1, 2, 3});
}

Value *maskArgument(Builder &builder, const CallInst &call) {
  return builder.CreateBitCast(builder.CreateShuffleVector(call.getArgOperand(0), {0, 1}),
                               builder.getInt64Ty());
}

Value *bit(Builder &builder, Value *index) {
  return builder.CreateShl(builder.getInt64(1),
                           builder.CreateZExt(builder.CreateAnd(index, 63), builder.getInt64Ty()));
}

Value *hasBit(Builder &builder, Value *mask, Value *index) {
  return builder.CreateIsNotNull(builder.CreateAnd(mask, bit(builder, index)));
}

Value *bitsUpTo(Builder &builder, Value *last) {
  return builder.CreateSub(builder.CreateShl(bit(builder, last), 1), builder.getInt64(1));
}

Value *lowestBit(Builder &builder, Value *mask) {
  return builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, mask, builder.getFalse()),
      builder.getInt32Ty());
}

/// The bits of a ballot that count: those of a full sub-group, also in one that is not full.
Value *allPlaces(Builder &builder) {
  return bitsUpTo(builder, builder.CreateSub(emitMaxSubGroupSize(builder), builder.getInt32(1)));
}

// Masks of the work-items that stand in some relation to this one.

Value *allItems(Builder &builder) {
  return bitsUpTo(builder, builder.CreateSub(emitSubGroupSize(builder), builder.getInt32(1)));
}
Value *thisItem(Builder &builder) { return bit(builder, emitSubGroupLocalId(builder)); }
Value *earlierItems(Builder &builder) {
  return builder.CreateSub(thisItem(builder), builder.getInt64(1));
}
Value *itemsUpToThis(Builder &builder) { return bitsUpTo(builder, emitSubGroupLocalId(builder)); }
Value *itemsFromThis(Builder &builder) {
  return builder.CreateXor(allItems(builder), earlierItems(builder));
}
Value *laterItems(Builder &builder) {
  return builder.CreateXor(allItems(builder), itemsUpToThis(builder));
}

using ItemMask = Value *(*)(Builder &);

CallLowering maskQuery(ItemMask items) {
  return [=](Builder &builder, CallInst &) { return maskToVector(builder, items(builder)); };
}

CallLowering countBits(ItemMask items) {
  return [=](Builder &builder, CallInst &call) {
    return builder.CreateUnaryIntrinsic(
        Intrinsic::ctpop, builder.CreateAnd(maskArgument(builder, call), items(builder)));
  };
}

Value *lowerBallot(Builder &builder, CallInst &call) {
  return maskToVector(builder, ballot(builder, call.getArgOperand(0)));
}

Value *lowerInverseBallot(Builder &builder, CallInst &call) {
  return hasBit(builder, maskArgument(builder, call), emitSubGroupLocalId(builder));
}

Value *lowerBitExtract(Builder &builder, CallInst &call) {
  return hasBit(builder, maskArgument(builder, call), call.getArgOperand(1));
}

Value *lowerFindLowest(Builder &builder, CallInst &call) {
  return lowestBit(builder, builder.CreateAnd(maskArgument(builder, call), allPlaces(builder)));
}

Value *lowerFindHighest(Builder &builder, CallInst &call) {
  Value *mask = builder.CreateAnd(maskArgument(builder, call), allPlaces(builder));
  return builder.CreateSub(builder.getInt64(63), builder.CreateBinaryIntrinsic(
                                                     Intrinsic::ctlz, mask, builder.getFalse()));
}

Value *lowerElect(Builder &builder, CallInst &) {
  return builder.CreateICmpEQ(lowestBit(builder, activeItems(builder)),
                              emitSubGroupLocalId(builder));
}

Value *lowerBroadcastFirst(Builder &builder, CallInst &call) {
  return emitExchange(builder, {CollectiveScope::SubGroup, CollectiveKind::Broadcast},
                      call.getArgOperand(0), lowestBit(builder, activeItems(builder)));
}

Value *lowerAllEqual(Builder &builder, CallInst &call) {
  Value *own = call.getArgOperand(0);
  Value *first = lowerBroadcastFirst(builder, call);
  Value *differs = own->getType()->isFPOrFPVectorTy() ? builder.CreateFCmpUNE(own, first)
                                                      : builder.CreateICmpNE(own, first);
  if (differs->getType()->isVectorTy())
    differs = builder.CreateOrReduce(differs);
  return builder.CreateIsNull(ballot(builder, differs));
}

Value *lowerShuffle(Builder &builder, CallInst &call) {
  return shuffle(builder, call.getArgOperand(0), call.getArgOperand(1));
}

CallLowering relativeShuffle(Instruction::BinaryOps operation) {
  return [=](Builder &builder, CallInst &call) {
    return shuffle(
        builder, call.getArgOperand(0),
        builder.CreateBinOp(operation, emitSubGroupLocalId(builder), call.getArgOperand(1)));
  };
}

/// Intel's form shifts two values side by side, the first below the second.
CallLowering shiftOfPair(bool isDown) {
  return [=](Builder &builder, CallInst &call) {
    Value *size = emitMaxSubGroupSize(builder);
    Value *item = emitSubGroupLocalId(builder);
    Value *distance = call.getArgOperand(2);
    Value *place = isDown ? builder.CreateAdd(item, distance)
                          : builder.CreateSub(builder.CreateAdd(item, size), distance);
    Value *isInFirst = builder.CreateICmpULT(place, size);
    Value *source = builder.CreateSelect(isInFirst, place, builder.CreateSub(place, size));
    Value *first = shuffle(builder, call.getArgOperand(0), source);
    return builder.CreateSelect(isInFirst, first, shuffle(builder, call.getArgOperand(1), source));
  };
}

Value *clusterStart(Builder &builder, Value *item, Value *clusterSize) {
  return builder.CreateAnd(item, builder.CreateNeg(clusterSize));
}

Value *lowerRotate(Builder &builder, CallInst &call) {
  Value *size = emitMaxSubGroupSize(builder);
  // The distance may be negative.
  Value *distance = builder.CreateAdd(builder.CreateSRem(call.getArgOperand(1), size), size);
  Value *moved = builder.CreateAdd(emitSubGroupLocalId(builder), distance);
  return shuffle(builder, call.getArgOperand(0), builder.CreateURem(moved, size));
}

Value *lowerClusteredRotate(Builder &builder, CallInst &call) {
  Value *item = emitSubGroupLocalId(builder);
  Value *size = call.getArgOperand(2);
  Value *within = builder.CreateAnd(builder.CreateAdd(item, call.getArgOperand(1)),
                                    builder.CreateSub(size, builder.getInt32(1)));
  return shuffle(builder, call.getArgOperand(0),
                 builder.CreateOr(clusterStart(builder, item, size), within));
}

/// Each work-item reads its whole cluster. A butterfly would take fewer steps, but loses the values
/// that have to pass through an inactive work-item.
CallLowering clusteredReduce(GroupOperation operation) {
  return [=](Builder &builder, CallInst &call) {
    Value *operand = operation.emitOperand(builder, call.getArgOperand(0));
    const Combiner combiner = operation.combinerFor(*operand->getType());
    Value *size = builder.CreateBinaryIntrinsic(
        Intrinsic::umin, width(builder),
        builder.CreateBinaryIntrinsic(Intrinsic::umax, call.getArgOperand(1), builder.getInt32(1)));
    Value *first = clusterStart(builder, emitSubGroupLocalId(builder), size);
    Value *active = activeItems(builder);

    BasicBlock *before = call.getParent();
    const auto [body, step] = SplitBlockAndInsertSimpleForLoop(size, call.getIterator());
    builder.SetInsertPoint(body);
    PHINode *total = PHINode::Create(operand->getType(), 2, "", body->getParent()->begin());
    Value *source = builder.CreateAdd(first, step);
    Value *combined = emitCombine(builder, combiner, total, shuffle(builder, operand, source));
    Value *next = builder.CreateSelect(hasBit(builder, active, source), combined, total);
    total->addIncoming(identityOf(combiner, operand->getType()), before);
    total->addIncoming(next, body->getParent());

    builder.SetInsertPoint(&call);
    return operation.emitResult(builder, next);
  };
}

} // namespace

CallLowering subGroupExtensionLowering(const BuiltinName &builtin) {
  StringRef name = builtin.name;
  if (name.consume_front("get_sub_group_"))
    return StringSwitch<CallLowering>(name)
        .Case("eq_mask", maskQuery(thisItem))
        .Case("lt_mask", maskQuery(earlierItems))
        .Case("le_mask", maskQuery(itemsUpToThis))
        .Case("ge_mask", maskQuery(itemsFromThis))
        .Case("gt_mask", maskQuery(laterItems))
        .Default(nullptr);
  if (name.consume_front("intel_") &&
      (name == "sub_group_shuffle_down" || name == "sub_group_shuffle_up"))
    return shiftOfPair(name.ends_with("down"));
  if (!name.consume_front("sub_group_"))
    return nullptr;
  if (name.consume_front("clustered_reduce_")) {
    const auto operation = GroupOperation::parse(name, builtin.firstParameterIsUnsigned());
    return operation ? clusteredReduce(*operation) : nullptr;
  }
  return StringSwitch<CallLowering>(name)
      .Case("elect", lowerElect)
      .Case("non_uniform_all_equal", lowerAllEqual)
      .Case("broadcast_first", lowerBroadcastFirst)
      .Case("ballot", lowerBallot)
      .Case("inverse_ballot", lowerInverseBallot)
      .Case("ballot_bit_extract", lowerBitExtract)
      .Case("ballot_bit_count", countBits(allPlaces))
      .Case("ballot_inclusive_scan", countBits(itemsUpToThis))
      .Case("ballot_exclusive_scan", countBits(earlierItems))
      .Case("ballot_find_lsb", lowerFindLowest)
      .Case("ballot_find_msb", lowerFindHighest)
      .Case("shuffle", lowerShuffle)
      .Case("shuffle_xor", relativeShuffle(Instruction::Xor))
      .Case("shuffle_up", relativeShuffle(Instruction::Sub))
      .Case("shuffle_down", relativeShuffle(Instruction::Add))
      .Case("rotate", lowerRotate)
      .Case("clustered_rotate", lowerClusteredRotate)
      .Default(nullptr);
}

} // namespace lanewise
