#include "compiler/cpu/item/barriers.h"

#include "compiler/cpu/common/combination.h"
#include "compiler/cpu/common/counted_loop.h"
#include "compiler/simd/emit/lane_algebra.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kGroupCollectives("group-collectives");

/// The same on every CPU and at every lane count, because it decides how floats are rounded.
constexpr unsigned kAccumulators = 16;
/// A broadcast's source id lies after its result.
constexpr uint64_t kSourceOffset = 8;

Value *offsetBy(IRBuilderBase &builder, Value *memory, uint64_t bytes) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), memory, bytes);
}

bool isScan(const Collective &collective) {
  return collective.kind == CollectiveKind::ScanInclusive ||
         collective.kind == CollectiveKind::ScanExclusive;
}

/// Stores the operands before `call`, and has its users load the result after it.
GroupStep passThroughMemory(ItemFunction &item, CallInst &call, const Collective &collective) {
  Type *type = call.getType();
  const uint64_t bytes = type->getScalarSizeInBits() / 8;
  const GroupStep step{
      collective, type,
      item.scratch.reserve(alignTo(item.geometry.slotCount(), kAccumulators) * bytes),
      item.scratch.reserve(2 * kSourceOffset)};
  Value *memory = item.input(kCollectiveMemory);
  IRBuilder<> builder(&call);
  const auto ownElement = [&] {
    return builder.CreateInBoundsGEP(
        type, offsetBy(builder, memory, step.operands),
        builder.CreateZExt(item.emitLinearId(builder), builder.getInt64Ty()));
  };
  builder.CreateStore(call.getArgOperand(0), ownElement());
  if (collective.kind == CollectiveKind::Broadcast)
    builder.CreateStore(call.getArgOperand(1),
                        offsetBy(builder, memory, step.result + kSourceOffset));
  builder.SetInsertPoint(call.getNextNode());
  call.replaceAllUsesWith(builder.CreateLoad(
      type, isScan(collective) ? ownElement() : offsetBy(builder, memory, step.result)));
  return step;
}

} // namespace

bool isGroupCollective(const Instruction &instruction) {
  const std::optional<Collective> collective = asCollective(instruction);
  return collective && collective->scope == CollectiveScope::WorkGroup;
}

bool itemsCooperate(const Function &kernel) {
  const auto isLocal = [](const Value *value) {
    return value->getType()->isPointerTy() &&
           value->getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Local);
  };
  return any_of(instructions(kernel), [&](const Instruction &instruction) {
    return asCollective(instruction) || any_of(instruction.operands(), isLocal);
  });
}

std::vector<Barrier> isolateBarriers(ItemFunction &item) {
  std::vector<Barrier> barriers;
  for (Instruction *call : to_vector(
           make_pointer_range(make_filter_range(instructions(item.function), isGroupCollective)))) {
    Barrier barrier{.location = call->getDebugLoc()};
    if (const auto collective = asCollective(*call);
        collective && collective->kind != CollectiveKind::Barrier)
      barrier.step = passThroughMemory(item, cast<CallInst>(*call), *collective);
    barrier.block = call->getParent()->splitBasicBlock(call, "barrier");
    barrier.block->splitBasicBlock(call->getNextNode(), "resume");
    call->eraseFromParent();
    barriers.push_back(barrier);
  }
  return barriers;
}

void emitGroupStep(IRBuilderBase &builder, const GroupStep &step, Value *scratch, Value *count) {
  kGroupCollectives.add();
  Value *operands = offsetBy(builder, scratch, step.operands);
  Value *result = offsetBy(builder, scratch, step.result);
  count = builder.CreateZExtOrTrunc(count, builder.getInt32Ty());
  if (step.collective.kind == CollectiveKind::Broadcast) {
    Value *source = builder.CreateBinaryIntrinsic(
        Intrinsic::umin,
        builder.CreateLoad(count->getType(), offsetBy(builder, result, kSourceOffset)),
        builder.CreateSub(count, builder.getInt32(1)));
    builder.CreateStore(
        builder.CreateLoad(step.type, builder.CreateGEP(step.type, operands, source)), result);
    return;
  }

  auto *vector = FixedVectorType::get(step.type, kAccumulators);
  Constant *identity = identityOf(step.collective.combiner, vector);
  const auto combine = [&](Value *earlier, Value *later) {
    return emitDefiniteCombine(builder, step.collective.combiner, earlier, later);
  };
  BasicBlock *before = builder.GetInsertBlock();
  Value *total = nullptr;
  emitCountedLoop(builder, builder.getInt32(0), count, kAccumulators, [&](Value *first) {
    PHINode *carried = builder.CreatePHI(vector, 2);
    Value *address = builder.CreateInBoundsGEP(step.type, operands, first);
    Value *values = builder.CreateLoad(vector, address);
    if (const auto *known = dyn_cast<ConstantInt>(count);
        !known || known->getZExtValue() % kAccumulators) {
      Value *left = builder.CreateVectorSplat(kAccumulators, builder.CreateSub(count, first));
      values = builder.CreateSelect(
          builder.CreateICmpULT(builder.CreateStepVector(left->getType()), left), values, identity);
    }
    if (isScan(step.collective)) {
      Value *prefixes = combine(carried, simd::scanLanes(builder, values, identity, combine));
      builder.CreateStore(step.collective.kind == CollectiveKind::ScanInclusive
                              ? prefixes
                              : simd::shiftLanes(builder, prefixes, 1, carried),
                          address);
      total =
          builder.CreateShuffleVector(prefixes, SmallVector<int>(kAccumulators, kAccumulators - 1));
    } else {
      total = combine(carried, values);
    }
    carried->addIncoming(identity, before);
    carried->addIncoming(total, builder.GetInsertBlock());
  });
  if (!isScan(step.collective))
    builder.CreateStore(simd::reduceLanes(builder, total, combine), result);
}

} // namespace lanewise::cpu
