#include "compiler/kernel/group_functions.h"

#include "compiler/kernel/group_operations.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/kernel/work_item_functions.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {

std::optional<GroupOperation> GroupOperation::parse(StringRef name, bool isUnsigned) {
  using enum Combiner;
  name.consume_front("bitwise_");
  const bool isLogical = name.consume_front("logical_");
  const auto [onIntegers, onFloats] = StringSwitch<std::pair<Combiner, Combiner>>(name)
                                          .Case("add", {Add, FAdd})
                                          .Case("mul", {Mul, FMul})
                                          .Case("min", {isUnsigned ? UMin : SMin, FMin})
                                          .Case("max", {isUnsigned ? UMax : SMax, FMax})
                                          .Case("and", {And, None})
                                          .Case("or", {Or, None})
                                          .Case("xor", {Xor, None})
                                          .Default({None, None});
  if (onIntegers == None)
    return std::nullopt;
  return GroupOperation(onIntegers, onFloats, isLogical);
}

Value *GroupOperation::emitOperand(IRBuilderBase &builder, Value *argument) const {
  return isLogical ? builder.CreateZExt(builder.CreateIsNotNull(argument), builder.getInt32Ty())
                   : argument;
}

Value *GroupOperation::emitResult(IRBuilderBase &builder, Value *combined) const {
  // An exclusive scan with `and` starts from all ones.
  return isLogical ? builder.CreateAnd(combined, 1) : combined;
}

Value *emitExchange(IRBuilderBase &builder, Collective collective, Value *value, Value *source) {
  const auto *vector = dyn_cast<FixedVectorType>(value->getType());
  if (!vector)
    return emitCollective(builder, collective, {value, source});
  Value *result = PoisonValue::get(value->getType());
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    Value *element = builder.CreateExtractElement(value, index);
    result = builder.CreateInsertElement(
        result, emitCollective(builder, collective, {element, source}), index);
  }
  return result;
}

namespace {

/// Whether a barrier's memory_scope argument may reach beyond the work-group.
bool ordersOtherGroups(const CallInst &barrier) {
  constexpr uint64_t kDevice = 2;
  constexpr uint64_t kAllDevices = 3;
  if (barrier.arg_size() < 2)
    return false;
  const auto *scope = dyn_cast<ConstantInt>(barrier.getArgOperand(1));
  return !scope || scope->equalsInt(kDevice) || scope->equalsInt(kAllDevices);
}

CallLowering barrier(CollectiveScope scope) {
  return [=](IRBuilderBase &builder, CallInst &call) -> Value * {
    if (ordersOtherGroups(call))
      builder.CreateFence(AtomicOrdering::Release);
    emitCollective(builder, {scope, CollectiveKind::Barrier});
    if (ordersOtherGroups(call))
      builder.CreateFence(AtomicOrdering::Acquire);
    return nullptr;
  };
}

/// The sync buffer starts with the number of groups that have arrived and the number of barriers
/// completed. The last group to arrive resets the first and advances the second.
void emitArriveAndWait(IRBuilderBase &builder) {
  constexpr Align kWord = Align::Constant<4>();
  constexpr auto kOrder = AtomicOrdering::SequentiallyConsistent;
  Value *arrived = emitImplicitQuery(builder, {ImplicitValue::SyncBuffer});
  Value *completed = builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), arrived, 1);
  const auto loadCompleted = [&] {
    LoadInst *load = builder.CreateAlignedLoad(builder.getInt32Ty(), completed, kWord);
    load->setAtomic(kOrder);
    return load;
  };
  Value *one = builder.getInt32(1);
  Value *completedBefore = loadCompleted();
  Value *earlier = builder.CreateAtomicRMW(AtomicRMWInst::Add, arrived, one, kWord, kOrder);
  Value *isLast = builder.CreateICmpEQ(builder.CreateAdd(earlier, one), emitGroupCount(builder));

  Instruction *afterRelease = nullptr;
  Instruction *afterWait = nullptr;
  SplitBlockAndInsertIfThenElse(isLast, builder.GetInsertPoint(), &afterRelease, &afterWait);
  builder.SetInsertPoint(afterRelease);
  builder.CreateAtomicRMW(AtomicRMWInst::Xchg, arrived, builder.getInt32(0), kWord, kOrder);
  builder.CreateAtomicRMW(AtomicRMWInst::Add, completed, one, kWord, kOrder);

  builder.SetInsertPoint(afterWait);
  builder.CreateCondBr(builder.CreateICmpEQ(loadCompleted(), completedBefore),
                       afterWait->getParent(), afterWait->getSuccessor(0));
  afterWait->eraseFromParent();
}

Value *gridBarrier(IRBuilderBase &builder, CallInst &call) {
  constexpr Collective kBarrier{CollectiveScope::WorkGroup, CollectiveKind::Barrier};
  builder.CreateFence(AtomicOrdering::Release);
  emitCollective(builder, kBarrier);
  Value *isFirstItem = builder.CreateIsNull(emitLocalLinearId(builder));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(isFirstItem, call.getIterator(), false));
  emitArriveAndWait(builder);
  builder.SetInsertPoint(&call);
  emitCollective(builder, kBarrier);
  builder.CreateFence(AtomicOrdering::Acquire);
  return nullptr;
}

CallLowering broadcast(CollectiveScope scope) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    const SmallVector<Value *> ids(drop_begin(call.args()));
    return emitExchange(builder, {scope, CollectiveKind::Broadcast}, call.getArgOperand(0),
                        emitLinearId(builder, ids));
  };
}

CallLowering combining(CollectiveScope scope, CollectiveKind kind, StringRef operationName,
                       bool isUnsigned) {
  const std::optional<GroupOperation> parsed = GroupOperation::parse(operationName, isUnsigned);
  if (!parsed)
    return nullptr;
  return [=, operation = *parsed](IRBuilderBase &builder, CallInst &call) {
    Value *operand = operation.emitOperand(builder, call.getArgOperand(0));
    const Collective collective{scope, kind, operation.combinerFor(*operand->getType())};
    return operation.emitResult(builder, emitCollective(builder, collective, operand));
  };
}

/// For the functions that both scopes have; `name` is what follows the scope.
CallLowering commonLowering(CollectiveScope scope, StringRef name, bool isUnsigned) {
  if (name == "barrier")
    return barrier(scope);
  if (name == "broadcast")
    return broadcast(scope);
  if (name == "all" || name == "any")
    return combining(scope, CollectiveKind::Reduce, name == "all" ? "logical_and" : "logical_or",
                     isUnsigned);
  if (name.consume_front("reduce_"))
    return combining(scope, CollectiveKind::Reduce, name, isUnsigned);
  if (name.consume_front("scan_inclusive_"))
    return combining(scope, CollectiveKind::ScanInclusive, name, isUnsigned);
  if (name.consume_front("scan_exclusive_"))
    return combining(scope, CollectiveKind::ScanExclusive, name, isUnsigned);
  return nullptr;
}

CallLowering loweringOf(const BuiltinName &builtin) {
  StringRef name = builtin.name;
  const bool isUnsigned = builtin.firstParameterIsUnsigned();
  if (name == "grid_barrier")
    return gridBarrier;
  if (name == "barrier" || name.consume_front("work_group_"))
    return commonLowering(CollectiveScope::WorkGroup, name, isUnsigned);
  if (name.consume_front("sub_group_") || name.consume_front("intel_sub_group_")) {
    // Every sub-group collective involves only the work-items that reach it.
    name.consume_front("non_uniform_");
    if (CallLowering lowering = commonLowering(CollectiveScope::SubGroup, name, isUnsigned))
      return lowering;
  }
  return subGroupExtensionLowering(builtin);
}

} // namespace

bool isGroupFunction(const BuiltinName &builtin) { return loweringOf(builtin) != nullptr; }

void lowerGroupFunctions(Module &module) { replaceBuiltinCalls(module, loweringOf); }

} // namespace lanewise
