// Fences, the atomic functions of OpenCL 1.x (atom_* and atomic_*) and those of C11.
#include "compiler/library/expanders.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

// The values of memory_order and memory_scope.
enum class Order : uint8_t { Relaxed = 0, Acquire = 2, Release = 3, AcquireRelease = 4 };
enum class Scope : uint8_t { WorkItem = 0, WorkGroup = 1, SubGroup = 4 };

template <typename Enum> std::optional<Enum> constantAt(const BuiltinCall &call, unsigned index) {
  if (index < call.operandCount())
    if (const auto *constant = dyn_cast<ConstantInt>(call.operand(index)))
      return static_cast<Enum>(constant->getZExtValue());
  return std::nullopt;
}

/// An order or scope that is absent, or not known until run time, is taken to be the strongest.
AtomicOrdering orderingAt(const BuiltinCall &call, unsigned index) {
  const std::optional<Order> order = constantAt<Order>(call, index);
  if (order == Order::Relaxed)
    return AtomicOrdering::Monotonic;
  if (order == Order::Acquire)
    return AtomicOrdering::Acquire;
  if (order == Order::Release)
    return AtomicOrdering::Release;
  if (order == Order::AcquireRelease)
    return AtomicOrdering::AcquireRelease;
  return AtomicOrdering::SequentiallyConsistent;
}

SyncScope::ID scopeAt(const BuiltinCall &call, unsigned index) {
  const std::optional<Scope> scope = constantAt<Scope>(call, index);
  if (scope == Scope::WorkItem || scope == Scope::SubGroup || scope == Scope::WorkGroup)
    return call.builder.getContext().getOrInsertSyncScopeID("workgroup");
  return SyncScope::System;
}

/// Loads cannot release, and stores cannot acquire.
AtomicOrdering oneSided(AtomicOrdering ordering, AtomicOrdering side) {
  if (ordering == AtomicOrdering::SequentiallyConsistent)
    return ordering;
  return isAtLeastOrStrongerThan(ordering, side) ? side : AtomicOrdering::Monotonic;
}

std::optional<AtomicRMWInst::BinOp> findOperation(StringRef name, const ParameterType &object) {
  using Operation = AtomicRMWInst::BinOp;
  StringSwitch<std::optional<Operation>> byName(name);
  byName.Cases({"xchg", "exchange"}, Operation::Xchg);
  if (object.isFloat())
    return byName.Case("add", Operation::FAdd)
        .Case("sub", Operation::FSub)
        .Case("min", Operation::FMin)
        .Case("max", Operation::FMax)
        .Default(std::nullopt);
  return byName.Cases({"add", "inc"}, Operation::Add)
      .Cases({"sub", "dec"}, Operation::Sub)
      .Case("and", Operation::And)
      .Case("or", Operation::Or)
      .Case("xor", Operation::Xor)
      .Case("min", object.isSigned() ? Operation::Min : Operation::UMin)
      .Case("max", object.isSigned() ? Operation::Max : Operation::UMax)
      .Default(std::nullopt);
}

Value *emitUpdate(const BuiltinCall &call, AtomicRMWInst::BinOp operation, Value *value,
                  unsigned orderIndex) {
  return call.builder.CreateAtomicRMW(operation, call.operand(0), value, MaybeAlign(),
                                      orderingAt(call, orderIndex), scopeAt(call, orderIndex + 1));
}

Value *emitStore(const BuiltinCall &call, Value *value, unsigned orderIndex) {
  StoreInst *store = call.builder.CreateStore(value, call.operand(0));
  store->setAtomic(oneSided(orderingAt(call, orderIndex), AtomicOrdering::Release),
                   scopeAt(call, orderIndex + 1));
  return store;
}

Value *expandLoad(const BuiltinCall &call) {
  LoadInst *load = call.builder.CreateLoad(call.resultType(), call.operand(0));
  load->setAtomic(oneSided(orderingAt(call, 1), AtomicOrdering::Acquire), scopeAt(call, 2));
  return load;
}

Value *expandStore(const BuiltinCall &call) { return emitStore(call, call.operand(1), 2); }

Value *expandInit(const BuiltinCall &call) {
  return call.builder.CreateStore(call.operand(1), call.operand(0));
}

Value *expandFlagClear(const BuiltinCall &call) {
  return emitStore(call, call.builder.getInt32(0), 1);
}

Value *expandFlagTestAndSet(const BuiltinCall &call) {
  Value *old = emitUpdate(call, AtomicRMWInst::Xchg, call.builder.getInt32(1), 1);
  return call.builder.CreateZExt(call.builder.CreateIsNotNull(old), call.resultType());
}

Value *expandCompareExchange(const BuiltinCall &call) {
  IRBuilderBase &builder = call.builder;
  Value *expectedAddress = call.operand(1);
  Type *bits = builder.getIntNTy(call.operand(2)->getType()->getScalarSizeInBits());
  Value *expected = builder.CreateLoad(bits, expectedAddress);
  Value *outcome = builder.CreateAtomicCmpXchg(
      call.operand(0), expected, builder.CreateBitCast(call.operand(2), bits), MaybeAlign(),
      orderingAt(call, 3), oneSided(orderingAt(call, 4), AtomicOrdering::Acquire),
      scopeAt(call, 5));
  Value *succeeded = builder.CreateExtractValue(outcome, 1);
  Value *found = builder.CreateExtractValue(outcome, 0);
  Value *result = builder.CreateZExt(succeeded, call.resultType());

  // After a success, `expected` may already belong to another work-item.
  builder.SetInsertPoint(
      SplitBlockAndInsertIfElse(succeeded, call.instruction.getIterator(), false));
  builder.CreateStore(found, expectedAddress);
  return result;
}

// OpenCL 1.x orders no other memory access with an atomic function. Programs build locks from
// exchanges all the same, so those acquire and release.

Value *expandOldCompareExchange(const BuiltinCall &call) {
  Value *outcome = call.builder.CreateAtomicCmpXchg(
      call.operand(0), call.operand(1), call.operand(2), MaybeAlign(),
      AtomicOrdering::AcquireRelease, AtomicOrdering::Acquire);
  return call.builder.CreateExtractValue(outcome, 0);
}

Expander oldUpdate(AtomicRMWInst::BinOp operation) {
  return [operation](const BuiltinCall &call) {
    Value *value =
        call.operandCount() == 2 ? call.operand(1) : ConstantInt::get(call.resultType(), 1);
    return call.builder.CreateAtomicRMW(operation, call.operand(0), value, MaybeAlign(),
                                        operation == AtomicRMWInst::Xchg
                                            ? AtomicOrdering::AcquireRelease
                                            : AtomicOrdering::Monotonic);
  };
}

/// Only its own group can see local memory.
SyncScope::ID fenceScope(const BuiltinCall &call) {
  constexpr uint32_t kLocalFence = 1;
  return constantAt<uint32_t>(call, 0) == kLocalFence
             ? call.builder.getContext().getOrInsertSyncScopeID("workgroup")
             : scopeAt(call, 2);
}

Expander oldFence(AtomicOrdering ordering) {
  return [ordering](const BuiltinCall &call) {
    return call.builder.CreateFence(ordering, fenceScope(call));
  };
}

Value *expandFence(const BuiltinCall &call) {
  const AtomicOrdering ordering = orderingAt(call, 1);
  if (ordering == AtomicOrdering::Monotonic)
    return nullptr;
  return call.builder.CreateFence(ordering, fenceScope(call));
}

Expander findFence(StringRef name) {
  return StringSwitch<Expander>(name)
      .Case("mem_fence", oldFence(AtomicOrdering::AcquireRelease))
      .Case("read_mem_fence", oldFence(AtomicOrdering::Acquire))
      .Case("write_mem_fence", oldFence(AtomicOrdering::Release))
      .Case("atomic_work_item_fence", expandFence)
      .Default(nullptr);
}

} // namespace

Expander findAtomic(const Signature &signature) {
  StringRef name = signature.name;
  const size_t count = signature.parameters.size();
  if (count == 0 || !signature.parameters[0].isPointer)
    return findFence(name);
  if (!name.consume_front("atomic_") && !name.consume_front("atom_"))
    return nullptr;
  name.consume_back("_explicit");

  const bool takesOrder = name.consume_front("fetch_") || name == "exchange";
  if (const auto operation = findOperation(name, signature.parameters[0])) {
    if (!takesOrder)
      return oldUpdate(*operation);
    if (count >= 2)
      return [operation](const BuiltinCall &call) {
        return emitUpdate(call, *operation, call.operand(1), 2);
      };
  }

  StringSwitch<Expander> byName(name);
  byName.Case("load", expandLoad)
      .Case("flag_test_and_set", expandFlagTestAndSet)
      .Case("flag_clear", expandFlagClear);
  if (count >= 2)
    byName.Case("store", expandStore).Case("init", expandInit);
  if (count >= 3)
    byName.Cases({"compare_exchange_strong", "compare_exchange_weak"}, expandCompareExchange)
        .Case("cmpxchg", expandOldCompareExchange);
  return byName.Default(nullptr);
}

} // namespace lanewise
