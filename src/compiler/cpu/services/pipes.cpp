// Clang passes each of these the pipe first, and a packet's size and alignment last.
#include "abi/runtime_calls.h"
#include "compiler/cpu/common/runtime_calls.h"
#include "compiler/cpu/services/services.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/work_item_functions.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

using Builder = IRBuilderBase;
/// Empty for one work-item on its own.
using Scope = std::optional<CollectiveScope>;

Value *callPipe(Builder &builder, const CallInst &call, size_t offset, Type *result,
                SmallVector<Value *> arguments = {}) {
  arguments.insert(arguments.begin(), call.getArgOperand(0));
  return callRuntime(builder, offsetof(RuntimeCalls, pipes) + offset, result, arguments);
}

Value *reserve(Builder &builder, const CallInst &call, Value *packets, bool isWrite) {
  return callPipe(builder, call, offsetof(PipeCalls, reserve), builder.getInt64Ty(),
                  {packets, builder.getInt32(isWrite ? 1 : 0)});
}

void commit(Builder &builder, const CallInst &call, Value *reservation) {
  callPipe(builder, call, offsetof(PipeCalls, commit), builder.getVoidTy(), {reservation});
}

Value *reservationOf(Builder &builder, const CallInst &call, unsigned operand) {
  return builder.CreatePtrToInt(call.getArgOperand(operand), builder.getInt64Ty());
}

/// Returns the function's status.
Value *copyPacket(Builder &builder, CallInst &call, Value *reservation, Value *index,
                  bool isWrite) {
  Value *own = call.getArgOperand(call.arg_size() - 3);
  Value *bytes = call.getArgOperand(call.arg_size() - 2);
  Value *packet = callPipe(builder, call, offsetof(PipeCalls, packet),
                           call.getArgOperand(0)->getType(), {reservation, index, bytes});
  Value *exists = builder.CreateIsNotNull(packet);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(exists, call.getIterator(), false));
  builder.CreateMemCpy(isWrite ? packet : own, Align(1), isWrite ? own : packet, Align(1), bytes);
  builder.SetInsertPoint(&call);
  return builder.CreateSelect(exists, builder.getInt32(0), builder.getInt32(-1));
}

CallLowering transfer(bool isWrite) {
  return [=](Builder &builder, CallInst &call) {
    Value *reservation = reserve(builder, call, builder.getInt32(1), isWrite);
    Value *status = copyPacket(builder, call, reservation, builder.getInt32(0), isWrite);
    commit(builder, call, reservation);
    return status;
  };
}

CallLowering reservedTransfer(bool isWrite) {
  return [=](Builder &builder, CallInst &call) {
    return copyPacket(builder, call, reservationOf(builder, call, 1), call.getArgOperand(2),
                      isWrite);
  };
}

/// Goes on in a block that only the scope's first work-item enters.
void enterFirstItem(Builder &builder, CallInst &call, CollectiveScope scope) {
  Value *item = scope == CollectiveScope::WorkGroup ? emitLocalLinearId(builder)
                                                    : emitSubGroupLocalId(builder);
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder.CreateIsNull(item), call.getIterator(), false));
}

CallLowering reserving(Scope scope, bool isWrite) {
  return [=](Builder &builder, CallInst &call) {
    BasicBlock *before = call.getParent();
    if (scope)
      enterFirstItem(builder, call, *scope);
    Value *reservation = reserve(builder, call, call.getArgOperand(1), isWrite);
    if (scope) {
      BasicBlock *first = builder.GetInsertBlock();
      builder.SetInsertPoint(&call);
      PHINode *own = builder.CreatePHI(reservation->getType(), 2);
      own->addIncoming(reservation, first);
      own->addIncoming(builder.getInt64(kNoReservation), before);
      reservation =
          emitCollective(builder, {*scope, CollectiveKind::Broadcast}, {own, builder.getInt32(0)});
    }
    return builder.CreateIntToPtr(reservation, call.getType());
  };
}

CallLowering committing(Scope scope) {
  return [=](Builder &builder, CallInst &call) -> Value * {
    if (scope) {
      emitCollective(builder, {*scope, CollectiveKind::Barrier});
      enterFirstItem(builder, call, *scope);
    }
    commit(builder, call, reservationOf(builder, call, 1));
    return nullptr;
  };
}

CallLowering counting(size_t offset) {
  return [=](Builder &builder, CallInst &call) {
    return callPipe(builder, call, offset, builder.getInt32Ty());
  };
}

Value *isValidReservation(Builder &builder, CallInst &call) {
  return builder.CreateICmpNE(reservationOf(builder, call, 0), builder.getInt64(kNoReservation));
}

} // namespace

CallLowering pipeLowering(const BuiltinName &builtin) {
  StringRef name = builtin.name;
  if (name == "is_valid_reserve_id")
    return isValidReservation;
  if (!name.consume_front("__"))
    return nullptr;
  Scope scope;
  if (name.consume_front("work_group_"))
    scope = CollectiveScope::WorkGroup;
  else if (name.consume_front("sub_group_"))
    scope = CollectiveScope::SubGroup;
  const bool isWrite = name.contains("write");
  return StringSwitch<CallLowering>(name)
      .Cases({"read_pipe_2", "write_pipe_2"}, transfer(isWrite))
      .Cases({"read_pipe_4", "write_pipe_4"}, reservedTransfer(isWrite))
      .Cases({"reserve_read_pipe", "reserve_write_pipe"}, reserving(scope, isWrite))
      .Cases({"commit_read_pipe", "commit_write_pipe"}, committing(scope))
      .Cases({"get_pipe_num_packets_ro", "get_pipe_num_packets_wo"},
             counting(offsetof(PipeCalls, count)))
      .Cases({"get_pipe_max_packets_ro", "get_pipe_max_packets_wo"},
             counting(offsetof(PipeCalls, capacity)))
      .Default(nullptr);
}

} // namespace lanewise::cpu
