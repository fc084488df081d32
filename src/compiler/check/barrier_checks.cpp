#include "compiler/check/barrier_checks.h"

#include "abi/cpu_launch.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/kernel/work_item_functions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::check {
namespace {

AllocaInst *newCounter(const CheckContext &context) {
  IRBuilder<> builder(&context.kernel.getEntryBlock().front());
  AllocaInst *counter = builder.CreateAlloca(builder.getInt32Ty());
  context.atEntry().CreateStore(builder.getInt32(0), counter);
  return counter;
}

/// Returns the new count.
Value *increment(IRBuilderBase &builder, AllocaInst *counter) {
  Value *count =
      builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
  builder.CreateStore(count, counter);
  return count;
}

/// Local memory keeps what earlier groups and launches wrote, so a signature has to tell them
/// apart.
Value *signature(IRBuilderBase &builder, const CheckContext &context, Value *site, Value *round) {
  constexpr uint32_t kOddMultiplier = 0x9e3779b1;
  SmallVector<Value *> parts;
  for (const unsigned dimension : {0, 1, 2})
    parts.push_back(emitImplicitQuery(builder, {ImplicitValue::GroupId, dimension}));
  append_values(parts, round, site);
  IRBuilder<> entry = context.atEntry();
  Value *hash = context.loadState(entry, builder.getInt32Ty(), offsetof(CheckState, launchNumber));
  for (Value *part : parts)
    hash = builder.CreateAdd(builder.CreateMul(hash, builder.getInt32(kOddMultiplier)),
                             builder.CreateTrunc(part, builder.getInt32Ty()));
  return hash;
}

/// Two lists are used in turn, so that a work-item that runs ahead erases no signature.
GlobalVariable *newSignatureLists(Module &module) {
  Type *list = ArrayType::get(Type::getInt32Ty(module.getContext()), kMaxGroupItems + 16);
  Type *lists = ArrayType::get(list, 2);
  return new GlobalVariable(module, lists, /*isConstant=*/false, GlobalValue::InternalLinkage,
                            UndefValue::get(lists), "check.signatures", nullptr,
                            GlobalValue::NotThreadLocal,
                            addressSpaceNumber(module, AddressSpace::Local));
}

void checkBarrier(CheckContext &context, CallInst &barrier, GlobalVariable &lists,
                  AllocaInst *rounds) {
  IRBuilder<> builder(&barrier);
  Value *site = context.addSite(CheckSite::Kind::Barrier, barrier);
  Value *round = increment(builder, rounds);
  Value *own = signature(builder, context, site, round);
  const auto slotOf = [&](Value *item) {
    return builder.CreateInBoundsGEP(lists.getValueType(), &lists,
                                     {builder.getInt32(0), builder.CreateAnd(round, 1), item});
  };
  builder.CreateStore(own, slotOf(emitLocalLinearId(builder)));

  builder.SetInsertPoint(barrier.getNextNode());
  const auto isMissing = [&](Value *item) {
    return builder.CreateICmpNE(builder.CreateLoad(builder.getInt32Ty(), slotOf(item)), own);
  };
  Value *next = builder.CreateNSWAdd(emitLocalLinearId(builder), builder.getInt32(1));
  Value *hasNext = builder.CreateICmpULT(next, emitGroupVolume(builder));
  Value *lacksNext = builder.CreateLogicalAnd(hasNext, isMissing(next));
  Value *diverges = builder.CreateOr(lacksNext, isMissing(builder.getInt32(0)));
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(diverges, builder.GetInsertPoint(), /*Unreachable=*/false,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  context.emitCall(
      builder, offsetof(CheckState, reportFault),
      {site, builder.getInt32(kUnknownObject), builder.getInt64(0), builder.getInt64(0)});
}

} // namespace

void checkBarriers(CheckContext &context, ArrayRef<CallInst *> barriers) {
  if (barriers.empty())
    return;
  GlobalVariable *lists = newSignatureLists(*context.kernel.getParent());
  AllocaInst *rounds = newCounter(context);
  for (CallInst *barrier : barriers)
    checkBarrier(context, *barrier, *lists, rounds);
}

std::array<AllocaInst *, 2> countBarriers(CheckContext &context) {
  const std::array counters{newCounter(context), newCounter(context)};
  for (Instruction &instruction : instructions(context.kernel)) {
    if (const std::optional<Collective> collective = asCollective(instruction)) {
      IRBuilder<> builder(&instruction);
      increment(builder, counters[collective->scope == CollectiveScope::WorkGroup ? 0 : 1]);
    }
  }
  return counters;
}

} // namespace lanewise::check
