#include "compiler/spirv/synchronisation.h"

#include "abi/spirv_module.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/spirv/operations.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint32_t kAllMemory = uint32_t{spv::MemorySemanticsWorkgroupMemoryMask} |
                                spv::MemorySemanticsCrossWorkgroupMemoryMask |
                                spv::MemorySemanticsImageMemoryMask;

uint32_t semanticsOf(AtomicOrdering order) {
  switch (order) {
  case AtomicOrdering::Acquire:
    return spv::MemorySemanticsAcquireMask | kAllMemory;
  case AtomicOrdering::Release:
    return spv::MemorySemanticsReleaseMask | kAllMemory;
  case AtomicOrdering::AcquireRelease:
    return spv::MemorySemanticsAcquireReleaseMask | kAllMemory;
  case AtomicOrdering::SequentiallyConsistent:
    return spv::MemorySemanticsSequentiallyConsistentMask | kAllMemory;
  default:
    return spv::MemorySemanticsMaskNone;
  }
}

StringRef nameOf(AtomicRMWInst::BinOp operation) {
  static const SmallDenseMap<unsigned, StringRef, 16> kNames{
      {AtomicRMWInst::Xchg, "Exchange"}, {AtomicRMWInst::Add, "IAdd"},
      {AtomicRMWInst::Sub, "ISub"},      {AtomicRMWInst::And, "And"},
      {AtomicRMWInst::Or, "Or"},         {AtomicRMWInst::Xor, "Xor"},
      {AtomicRMWInst::Min, "SMin"},      {AtomicRMWInst::Max, "SMax"},
      {AtomicRMWInst::UMin, "UMin"},     {AtomicRMWInst::UMax, "UMax"}};
  return kNames.lookup(operation);
}

Value *scopeOf(IRBuilderBase &builder, const Instruction &instruction) {
  return builder.getInt32(getAtomicSyncScopeID(&instruction) == SyncScope::System
                              ? spv::ScopeDevice
                              : spv::ScopeWorkgroup);
}

/// Works on integers, whatever the values' type.
Value *callAtomic(IRBuilderBase &builder, const Instruction &access, StringRef name, Value *address,
                  Type *type, ArrayRef<AtomicOrdering> orders, ArrayRef<Value *> values) {
  Type *bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
  const char letter = bits->isIntegerTy(64) ? 'l' : 'i';
  const unsigned space = address->getType()->getPointerAddressSpace();
  std::string parameters = (space == 0 ? "P" : "PU3AS" + std::to_string(space)) + letter + 'i';
  SmallVector<Value *> operands{address, scopeOf(builder, access)};
  for (const AtomicOrdering order : orders)
    operands.push_back(builder.getInt32(semanticsOf(order)));
  for (Value *value : values)
    operands.push_back(builder.CreateBitCast(value, bits));
  parameters.append(orders.size(), 'i').append(values.size(), letter);
  const bool isStore = isa<StoreInst>(access);
  Value *result = callOperation(builder, ("__spirv_Atomic" + name).str(), parameters,
                                isStore ? builder.getVoidTy() : bits, operands);
  return isStore ? result : builder.CreateBitCast(result, type);
}

/// The back end mistypes the pair that the instruction gives, so its members are replaced one by
/// one.
void replaceCompareExchange(IRBuilderBase &builder, AtomicCmpXchgInst &exchange) {
  Value *expected = exchange.getCompareOperand();
  Value *found =
      callAtomic(builder, exchange, "CompareExchange", exchange.getPointerOperand(),
                 expected->getType(), {exchange.getMergedOrdering(), exchange.getFailureOrdering()},
                 {exchange.getNewValOperand(), expected});
  for (User *user : make_early_inc_range(exchange.users()))
    if (auto *member = dyn_cast<ExtractValueInst>(user)) {
      member->replaceAllUsesWith(
          member->getIndices()[0] == 0 ? found : builder.CreateICmpEQ(found, expected));
      member->eraseFromParent();
    }
  if (!exchange.use_empty())
    exchange.replaceAllUsesWith(builder.CreateInsertValue(
        builder.CreateInsertValue(PoisonValue::get(exchange.getType()), found, 0),
        builder.CreateICmpEQ(found, expected), 1));
}

/// Returns whether the instruction has been replaced.
bool spellOut(Instruction &access) {
  IRBuilder<> builder(&access);
  Type *type = access.getType();
  if (auto *fence = dyn_cast<FenceInst>(&access))
    callOperation(builder, "__spirv_MemoryBarrier", "ii", type,
                  {scopeOf(builder, access), builder.getInt32(semanticsOf(fence->getOrdering()))});
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access))
    replaceCompareExchange(builder, *exchange);
  else if (auto *store = dyn_cast<StoreInst>(&access))
    callAtomic(builder, access, "Store", store->getPointerOperand(), getLoadStoreType(store),
               store->getOrdering(), store->getValueOperand());
  else if (auto *load = dyn_cast<LoadInst>(&access))
    access.replaceAllUsesWith(callAtomic(builder, access, "Load", load->getPointerOperand(), type,
                                         load->getOrdering(), {}));
  else if (auto &update = cast<AtomicRMWInst>(access); !nameOf(update.getOperation()).empty())
    access.replaceAllUsesWith(callAtomic(builder, access, nameOf(update.getOperation()),
                                         update.getPointerOperand(), type, update.getOrdering(),
                                         update.getValOperand()));
  else
    return false;
  return true;
}

/// A memory_scope that is not known is taken to be the device.
spv::Scope memoryScopeOf(const CallInst &barrier, spv::Scope execution) {
  constexpr std::array kScopes{spv::ScopeSubgroup, spv::ScopeWorkgroup, spv::ScopeDevice,
                               spv::ScopeCrossDevice, spv::ScopeSubgroup};
  if (barrier.arg_size() < 2)
    return execution;
  const auto *scope = dyn_cast<ConstantInt>(barrier.getArgOperand(1));
  return std::min(execution, scope && scope->getValue().ult(kScopes.size())
                                 ? kScopes[scope->getZExtValue()]
                                 : spv::ScopeDevice);
}

CallLowering barrierLowering(const BuiltinName &builtin) {
  if (!is_contained({"barrier", "work_group_barrier", "sub_group_barrier"}, builtin.name))
    return nullptr;
  const spv::Scope execution =
      builtin.name.starts_with("sub") ? spv::ScopeSubgroup : spv::ScopeWorkgroup;
  return [=](IRBuilderBase &builder, CallInst &call) {
    return callOperation(builder, "__spirv_ControlBarrier", "iii", call.getType(),
                         {builder.getInt32(execution),
                          builder.getInt32(memoryScopeOf(call, execution)),
                          builder.getInt32(semanticsOf(AtomicOrdering::SequentiallyConsistent))});
  };
}

} // namespace

void spellOutSynchronisation(Module &module) {
  replaceBuiltinCalls(module, barrierLowering);
  SmallVector<Instruction *> accesses;
  for (Function &function : module)
    for (Instruction &access : instructions(function))
      if (access.isAtomic() && getAtomicSyncScopeID(&access) != SyncScope::SingleThread)
        accesses.push_back(&access);
  for (Instruction *access : accesses)
    if (spellOut(*access))
      access->eraseFromParent();
}

} // namespace lanewise
