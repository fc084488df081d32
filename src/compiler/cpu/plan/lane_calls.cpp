#include "compiler/cpu/plan/lane_calls.h"

#include "compiler/cpu/common/combination.h"
#include "compiler/library/machine_operations.h"
#include "compiler/simd/emit/lane_algebra.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

bool callsMachineOperation(const CallInst &call) {
  return call.getCalledFunction() && isMachineOperation(*call.getCalledFunction());
}

// LLVM turns this pattern into one permute.
Value *shuffleByIndex(IRBuilderBase &builder, Value *values, Value *indices, unsigned lanes) {
  indices = builder.CreateAnd(builder.CreateFreeze(indices), lanes - 1);
  Value *result = PoisonValue::get(values->getType());
  for (unsigned lane = 0; lane < lanes; ++lane)
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(values, builder.CreateExtractElement(indices, lane)),
        lane);
  return result;
}

Value *widenCollective(IRBuilderBase &builder, const Collective &collective,
                       ArrayRef<Value *> operands, Value *mask) {
  const unsigned lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
  const auto bitsOf = [&](Value *flags) {
    return builder.CreateZExt(builder.CreateBitCast(flags, builder.getIntNTy(lanes)),
                              builder.getInt64Ty());
  };
  switch (collective.kind) {
  case CollectiveKind::Barrier:
    return nullptr;
  case CollectiveKind::Ballot:
    return bitsOf(builder.CreateLogicalAnd(mask, builder.CreateIsNotNull(operands[0])));
  case CollectiveKind::Shuffle:
    return shuffleByIndex(builder, builder.CreateFreeze(operands[0]), operands[1], lanes);
  case CollectiveKind::Broadcast: {
    Value *firstOn =
        builder.CreateBinaryIntrinsic(Intrinsic::cttz, bitsOf(mask), builder.getFalse());
    Value *source =
        builder.CreateExtractElement(operands[1], builder.CreateAnd(firstOn, lanes - 1));
    return builder.CreateExtractElement(builder.CreateFreeze(operands[0]),
                                        builder.CreateAnd(builder.CreateFreeze(source), lanes - 1));
  }
  default:
    break;
  }

  const auto combine = [&](Value *earlier, Value *later) {
    return emitDefiniteCombine(builder, collective.combiner, earlier, later);
  };
  Constant *identity = identityOf(collective.combiner, operands[0]->getType());
  Value *values = builder.CreateSelect(mask, operands[0], identity);
  if (collective.kind == CollectiveKind::Reduce)
    return simd::reduceLanes(builder, values, combine);
  Value *prefixes = simd::scanLanes(builder, values, identity, combine);
  return collective.kind == CollectiveKind::ScanInclusive
             ? prefixes
             : simd::shiftLanes(builder, prefixes, 1, identity);
}

} // namespace

simd::CallModel::Result LaneCalls::resultOf(const CallInst &call) const {
  const std::optional<Collective> collective = asCollective(call);
  if (!collective)
    return callsMachineOperation(call) ? Result::Varying : Result::NotModelled;
  using enum CollectiveKind;
  return is_contained({Reduce, Broadcast, Ballot}, collective->kind) ? Result::Uniform
                                                                     : Result::Varying;
}

Value *LaneCalls::widen(IRBuilderBase &builder, const CallInst &call, ArrayRef<Value *> operands,
                        Value *mask) const {
  const std::optional<Collective> collective = asCollective(call);
  return collective ? widenCollective(builder, *collective, operands, mask)
                    : target_.emitOperation(builder, *call.getCalledFunction(), operands);
}

void inlineMachineOperations(Module &module, const CpuTarget &target) {
  for (Function &operation : module) {
    if (!isMachineOperation(operation))
      continue;
    for (User *user : to_vector(operation.users())) {
      auto *call = cast<CallInst>(user);
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(
          target.emitOperation(builder, operation, to_vector_of<Value *>(call->args())));
      call->eraseFromParent();
    }
  }
}

void dissolveSubGroups(Function &function) {
  for (Instruction &call : make_early_inc_range(instructions(function))) {
    const std::optional<Collective> collective = asCollective(call);
    if (!collective || collective->scope != CollectiveScope::SubGroup)
      continue;
    IRBuilder<> builder(&call);
    if (collective->kind == CollectiveKind::Ballot)
      call.replaceAllUsesWith(
          builder.CreateZExt(builder.CreateIsNotNull(call.getOperand(0)), call.getType()));
    else if (collective->kind == CollectiveKind::ScanExclusive)
      call.replaceAllUsesWith(identityOf(collective->combiner, call.getType()));
    else if (collective->kind != CollectiveKind::Barrier)
      call.replaceAllUsesWith(call.getOperand(0));
    call.eraseFromParent();
  }
}

} // namespace lanewise::cpu
