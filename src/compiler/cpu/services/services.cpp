#include "compiler/cpu/services/services.h"

#include "abi/runtime_calls.h"
#include "compiler/cpu/common/runtime_calls.h"
#include "compiler/kernel/blocks.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// One clock serves every scope. The `hilo` forms give it as two words.
Value *readClock(IRBuilderBase &builder, CallInst &call) {
  return builder.CreateBitCast(
      callRuntime(builder, offsetof(RuntimeCalls, nanoseconds), builder.getInt64Ty()),
      call.getType());
}

CallLowering nullHandle(uint64_t bits) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    return builder.CreateIntToPtr(builder.getInt64(bits), call.getType());
  };
}

Value *handleBits(IRBuilderBase &builder, CallInst &call) {
  return builder.CreatePtrToInt(call.getArgOperand(0), call.getType());
}

CallLowering loweringOf(const BuiltinName &builtin) {
  StringRef name = builtin.name;
  if (name.starts_with(kHandleBitsPrefix))
    return handleBits;
  if (name.consume_front("__lanewise_null_"))
    return nullHandle(name == "queue" ? 0 : kNoReservation);
  if (name.consume_front("clock_read_")) {
    name.consume_front("hilo_");
    return is_contained({"device", "work_group", "sub_group"}, name) ? readClock : nullptr;
  }
  const CallLowering lowering = pipeLowering(builtin);
  return lowering ? lowering : enqueueLowering(builtin);
}

} // namespace

bool isRuntimeService(const Function &declaration) {
  return loweringOf(builtinNameOf(declaration)) != nullptr;
}

void lowerRuntimeServices(Module &module) { replaceBuiltinCalls(module, loweringOf); }

} // namespace lanewise::cpu
