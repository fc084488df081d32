#include "compiler/spirv/standard_builtins.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/builtin_calls.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

Value *callInstead(IRBuilderBase &builder, const CallInst &call, const Twine &symbol,
                   ArrayRef<Value *> operands) {
  Module &module = *builder.GetInsertBlock()->getModule();
  auto *type = FunctionType::get(call.getType(),
                                 map_to_vector(operands, std::mem_fn(&Value::getType)), false);
  auto *callee = cast<Function>(module.getOrInsertFunction(symbol.str(), type).getCallee());
  callee->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst *replacement = builder.CreateCall(callee, operands);
  replacement->setCallingConv(CallingConv::SPIR_FUNC);
  return replacement;
}

CallLowering renameTo(StringLiteral symbol) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    return callInstead(builder, call, symbol, to_vector_of<Value *>(call.args()));
  };
}

/// For the plain copy the back end makes up a stride of 32 bits, which is invalid.
CallLowering stridedCopy(StringRef parameters) {
  const auto [upToCount, event] = parameters.rsplit("9ocl_event");
  const std::string symbol =
      ("_Z29async_work_group_strided_copy" + upToCount + "m9ocl_event").str();
  return [=](IRBuilderBase &builder, CallInst &call) {
    SmallVector<Value *> operands(call.args());
    operands.insert(operands.end() - 1, ConstantInt::get(sizeType(*call.getModule()), 1));
    return callInstead(builder, call, symbol, operands);
  };
}

CallLowering loweringOf(const BuiltinName &builtin) {
  if (builtin.name == "get_local_thread_id")
    return renameTo("_Z16get_sub_group_idv");
  if (builtin.name == "get_stage_in_grid_origin")
    return renameTo("_Z17get_global_offsetj");
  if (builtin.name == "get_stage_in_grid_size")
    return renameTo("_Z15get_global_sizej");
  return builtin.name == "async_work_group_copy" ? stridedCopy(builtin.parameters) : nullptr;
}

/// These need a buffer that only our own launchers supply.
std::string gridFunction(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  const StringRef name = callee && callee->isDeclaration() ? builtinNameOf(*callee).name : "";
  return name == "grid_barrier" || name == "get_sync_buffer" ? name.str() : "";
}

} // namespace

Error useStandardBuiltins(GpuProgram &program) {
  if (Error error = refuseFeatures(program, gridFunction))
    return error;
  replaceBuiltinCalls(*program.module, loweringOf);
  return Error::success();
}

} // namespace lanewise
