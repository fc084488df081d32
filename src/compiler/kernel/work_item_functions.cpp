#include "compiler/kernel/work_item_functions.h"

#include "compiler/kernel/implicit_values.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise {
namespace {

Value *query(IRBuilderBase &builder, ImplicitValue value, unsigned dimension = 0) {
  return emitImplicitQuery(builder, {value, dimension});
}

Value *query32(IRBuilderBase &builder, ImplicitValue value, unsigned dimension = 0) {
  return builder.CreateTrunc(query(builder, value, dimension), builder.getInt32Ty());
}

Value *subGroupWidth(IRBuilderBase &builder) {
  return query(builder, ImplicitValue::SubGroupWidth);
}

Value *volume(IRBuilderBase &builder, ImplicitValue size) {
  Value *product = query32(builder, size, 0);
  for (const unsigned dimension : {1, 2})
    product = builder.CreateNUWMul(product, query32(builder, size, dimension));
  return product;
}

Value *subGroupsIn(IRBuilderBase &builder, ImplicitValue size) {
  Value *lastItem = builder.CreateSub(volume(builder, size), builder.getInt32(1));
  return builder.CreateAdd(builder.CreateUDiv(lastItem, subGroupWidth(builder)),
                           builder.getInt32(1));
}

Value *subGroupId(IRBuilderBase &builder) {
  Value *item = emitLocalLinearId(builder);
  return builder.CreateUDiv(item, subGroupWidth(builder));
}

Value *globalLinearId(IRBuilderBase &builder) {
  const auto position = [&](unsigned dimension) {
    Value *id = query(builder, ImplicitValue::GlobalId, dimension);
    return builder.CreateNUWSub(id, query(builder, ImplicitValue::GlobalOffset, dimension));
  };
  Value *linear = position(2);
  for (const unsigned dimension : {1, 0}) {
    linear = builder.CreateMul(linear, query(builder, ImplicitValue::GlobalSize, dimension));
    linear = builder.CreateAdd(linear, position(dimension));
  }
  return linear;
}

/// A function of a dimension, which gives `outOfRange` for one past 2.
CallLowering perDimension(ImplicitValue value, uint64_t outOfRange) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    Value *asked = call.getArgOperand(0);
    Value *result = ConstantInt::get(call.getType(), outOfRange);
    for (const unsigned dimension : {2, 1, 0}) {
      Value *isAsked = builder.CreateICmpEQ(asked, ConstantInt::get(asked->getType(), dimension));
      if (isAsked == builder.getFalse())
        continue;
      Value *answer = builder.CreateZExtOrTrunc(query(builder, value, dimension), call.getType());
      result =
          isAsked == builder.getTrue() ? answer : builder.CreateSelect(isAsked, answer, result);
    }
    return result;
  };
}

CallLowering withoutArguments(std::function<Value *(IRBuilderBase &)> emit) {
  return [emit = std::move(emit)](IRBuilderBase &builder, CallInst &) { return emit(builder); };
}

CallLowering of(ImplicitValue value, Value *(*emit)(IRBuilderBase &, ImplicitValue)) {
  return [=](IRBuilderBase &builder, CallInst &) { return emit(builder, value); };
}

CallLowering loweringOf(const BuiltinName &builtin) {
  using enum ImplicitValue;
  StringRef name = builtin.name;
  if (!name.consume_front("get_"))
    return nullptr;
  const auto itself = [](IRBuilderBase &builder, ImplicitValue value) {
    return query(builder, value);
  };
  return StringSwitch<CallLowering>(name)
      .Case("local_id", perDimension(LocalId, 0))
      .Case("group_id", perDimension(GroupId, 0))
      .Case("global_id", perDimension(GlobalId, 0))
      .Case("global_offset", perDimension(GlobalOffset, 0))
      .Case("stage_in_grid_origin", perDimension(StageInOrigin, 0))
      .Case("local_size", perDimension(LocalSize, 1))
      .Case("enqueued_local_size", perDimension(EnqueuedLocalSize, 1))
      .Case("global_size", perDimension(GlobalSize, 1))
      .Case("num_groups", perDimension(GroupCount, 1))
      .Case("stage_in_grid_size", perDimension(StageInSize, 1))
      .Case("work_dim", of(WorkDimensions, itself))
      .Case("sync_buffer", of(SyncBuffer, itself))
      .Case("num_sub_groups", of(LocalSize, subGroupsIn))
      .Case("enqueued_num_sub_groups", of(EnqueuedLocalSize, subGroupsIn))
      .Case("local_linear_id", withoutArguments(emitLocalLinearId))
      .Case("global_linear_id", withoutArguments(globalLinearId))
      .Case("sub_group_id", withoutArguments(subGroupId))
      .Case("local_thread_id", withoutArguments(subGroupId))
      .Case("sub_group_local_id", withoutArguments(emitSubGroupLocalId))
      .Case("sub_group_size", withoutArguments(emitSubGroupSize))
      .Case("max_sub_group_size", withoutArguments(emitMaxSubGroupSize))
      .Default(nullptr);
}

} // namespace

bool isWorkItemFunction(const BuiltinName &builtin) { return loweringOf(builtin) != nullptr; }

void lowerWorkItemFunctions(Module &module) { replaceBuiltinCalls(module, loweringOf); }

Value *emitLinearId(IRBuilderBase &builder, ArrayRef<Value *> localIds) {
  const auto id = [&](size_t dimension) {
    return builder.CreateZExtOrTrunc(localIds[dimension], builder.getInt32Ty());
  };
  Value *linear = id(localIds.size() - 1);
  for (size_t dimension = localIds.size() - 1; dimension-- != 0;) {
    Value *size = query32(builder, ImplicitValue::LocalSize, dimension);
    linear = builder.CreateMul(linear, size, "", /*HasNUW=*/true, /*HasNSW=*/true);
    linear = builder.CreateAdd(linear, id(dimension), "", /*HasNUW=*/true, /*HasNSW=*/true);
  }
  return linear;
}

Value *emitLocalLinearId(IRBuilderBase &builder) {
  const auto id = [&](unsigned dimension) {
    return query(builder, ImplicitValue::LocalId, dimension);
  };
  return emitLinearId(builder, {id(0), id(1), id(2)});
}

Value *emitSubGroupLocalId(IRBuilderBase &builder) {
  Value *item = emitLocalLinearId(builder);
  return builder.CreateURem(item, subGroupWidth(builder));
}

Value *emitSubGroupSize(IRBuilderBase &builder) {
  Value *width = subGroupWidth(builder);
  Value *firstItem = builder.CreateNUWMul(subGroupId(builder), width);
  Value *itemsLeft = builder.CreateSub(volume(builder, ImplicitValue::LocalSize), firstItem);
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, width, itemsLeft);
}

Value *emitMaxSubGroupSize(IRBuilderBase &builder) {
  Value *items = volume(builder, ImplicitValue::EnqueuedLocalSize);
  return builder.CreateBinaryIntrinsic(Intrinsic::umin, subGroupWidth(builder), items);
}

Value *emitGroupVolume(IRBuilderBase &builder) { return volume(builder, ImplicitValue::LocalSize); }

Value *emitGroupCount(IRBuilderBase &builder) { return volume(builder, ImplicitValue::GroupCount); }

} // namespace lanewise
