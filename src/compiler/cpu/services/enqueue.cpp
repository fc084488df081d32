// Handles are pointers here and integers to the runtime, which are passed alike.
#include "abi/runtime_calls.h"
#include "compiler/cpu/common/runtime_calls.h"
#include "compiler/cpu/services/services.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/kernel/program_options.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

using Builder = IRBuilderBase;

constexpr int32_t kEnqueueFailure = -101;

Value *callQueue(Builder &builder, size_t offset, Type *result, SmallVector<Value *> arguments) {
  arguments.insert(arguments.begin(), emitImplicitQuery(builder, {ImplicitValue::RuntimeCalls}));
  return callRuntime(builder, offsetof(RuntimeCalls, blocks) + offset, result, arguments);
}

CallLowering forwarding(size_t offset) {
  return [=](Builder &builder, CallInst &call) {
    Type *result = call.getType()->isIntegerTy() ? builder.getInt32Ty() : call.getType();
    return callQueue(builder, offset, result, SmallVector<Value *>(call.args()));
  };
}

/// separateBlocks() has put it where the block's address was.
Value *blockNumber(Builder &builder, Value *operand) {
  return builder.CreatePtrToInt(operand, builder.getInt32Ty());
}

/// The call's operands are the queue, for a block its flags and range, perhaps three for events,
/// for a block its number and literal, and perhaps two for the sizes of its local memory.
CallLowering enqueuing(bool hasBlock, bool hasEvents, bool hasSizes) {
  return [=](Builder &builder, CallInst &call) {
    unsigned next = 0;
    const auto take = [&](bool isGiven, Value *otherwise) {
      return isGiven ? call.getArgOperand(next++) : otherwise;
    };
    Value *zero = builder.getInt32(0);
    Value *null = builder.getInt64(0);
    Value *queue = take(true, nullptr);
    take(hasBlock, nullptr);
    Value *range = take(hasBlock, null);
    Value *status = callQueue(
        builder, offsetof(EnqueueCalls, enqueue), builder.getInt32Ty(),
        {queue, take(hasEvents, zero), take(hasEvents, null), take(hasEvents, null),
         hasBlock ? blockNumber(builder, take(true, nullptr)) : builder.getInt32(kMarkerBlock),
         range, take(hasBlock, null), take(hasSizes, zero), take(hasSizes, null)});
    // OpenCL C gives the reason for a failure only under -g.
    return programOptionsOf(*call.getFunction()).keepsDebugInfo
               ? status
               : builder.CreateSelect(builder.CreateIsNull(status), zero,
                                      builder.getInt32(kEnqueueFailure));
  };
}

CallLowering querying(BlockQuery query) {
  return [=](Builder &builder, CallInst &call) {
    const unsigned block = call.arg_size() - 2;
    return callQueue(builder, offsetof(EnqueueCalls, query), builder.getInt32Ty(),
                     {blockNumber(builder, call.getArgOperand(block)),
                      builder.getInt32(static_cast<uint32_t>(query)),
                      block == 0 ? builder.getInt64(0) : call.getArgOperand(0)});
  };
}

/// After the result's address come the global size; that and the local; or the offset and those
/// two.
CallLowering makingRange(unsigned dimensions) {
  return [=](Builder &builder, CallInst &call) -> Value * {
    Value *range = call.getArgOperand(0);
    Type *size = builder.getInt64Ty();
    builder.CreateStore(builder.getInt32(dimensions), range);
    const unsigned first = call.arg_size() == 4 ? 0 : 1;
    for (const unsigned field : seq(3U))
      for (const unsigned axis : seq(3U)) {
        const unsigned operand = field + 1 - first;
        Value *value = builder.getInt64(0);
        if (operand != 0 && operand < call.arg_size() && axis < dimensions)
          value = call.getArgOperand(operand);
        if (value->getType()->isPointerTy())
          value = builder.CreateLoad(size, builder.CreateConstGEP1_32(size, value, axis));
        builder.CreateStore(value, builder.CreateConstGEP1_32(size, range, 1 + 3 * field + axis));
      }
    return nullptr;
  };
}

} // namespace

CallLowering enqueueLowering(const BuiltinName &builtin) {
  using enum BlockQuery;
  return StringSwitch<CallLowering>(builtin.name)
      .Case("__enqueue_kernel_basic", enqueuing(true, false, false))
      .Case("__enqueue_kernel_basic_events", enqueuing(true, true, false))
      .Case("__enqueue_kernel_varargs", enqueuing(true, false, true))
      .Case("__enqueue_kernel_events_varargs", enqueuing(true, true, true))
      .Case("enqueue_marker", enqueuing(false, true, false))
      .Case("__get_kernel_work_group_size_impl", querying(GroupItems))
      .Case("__get_kernel_preferred_work_group_size_multiple_impl", querying(SubGroupItems))
      .Case("__get_kernel_max_sub_group_size_for_ndrange_impl", querying(SubGroupItemsInRange))
      .Case("__get_kernel_sub_group_count_for_ndrange_impl", querying(SubGroupCount))
      .Case("ndrange_1D", makingRange(1))
      .Case("ndrange_2D", makingRange(2))
      .Case("ndrange_3D", makingRange(3))
      .Case("get_default_queue", forwarding(offsetof(EnqueueCalls, defaultQueue)))
      .Case("create_user_event", forwarding(offsetof(EnqueueCalls, createEvent)))
      .Case("is_valid_event", forwarding(offsetof(EnqueueCalls, isValidEvent)))
      .Case("retain_event", forwarding(offsetof(EnqueueCalls, retainEvent)))
      .Case("release_event", forwarding(offsetof(EnqueueCalls, releaseEvent)))
      .Case("set_user_event_status", forwarding(offsetof(EnqueueCalls, setEventStatus)))
      .Case("capture_event_profiling_info", forwarding(offsetof(EnqueueCalls, captureTimes)))
      .Default(nullptr);
}

} // namespace lanewise::cpu
