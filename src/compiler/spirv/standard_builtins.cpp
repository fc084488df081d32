#include "compiler/spirv/standard_builtins.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/library/link_builtins.h"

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

/// The grid functions need a buffer that only our own launchers supply, and the others a later
/// version of SPIR-V or an extension.
bool isMissing(StringRef name, const Type &result) {
  return name == "grid_barrier" || name == "get_sync_buffer" || name == "bit_reverse" ||
         name.starts_with("sub_group_shuffle") || name.ends_with("_rotate") ||
         (name.starts_with("atomic_fetch_") && result.isFloatingPointTy());
}

/// The back end makes invalid instructions of these, or ones that need an extension.
bool needsOurLibrary(const Function &builtin) {
  const StringRef name = builtinNameOf(builtin).name;
  const bool givesFloat = builtin.getReturnType()->isFPOrFPVectorTy();
  if (name.starts_with("convert_") && builtin.arg_size() == 1) {
    Type *source = builtin.getArg(0)->getType();
    return source == builtin.getReturnType() || (!givesFloat && source->isIntOrIntVectorTy());
  }
  return name == "any" || name == "all" || name.starts_with("atomic_compare_exchange") ||
         name.starts_with("bitfield_") || (name.starts_with("dot") && !givesFloat);
}

} // namespace

Error useStandardBuiltins(GpuProgram &program) {
  if (Error error = refuseBuiltins(program, isMissing))
    return error;
  replaceBuiltinCalls(*program.module, loweringOf);
  return linkChosenBuiltins(*program.module, {}, needsOurLibrary);
}

} // namespace lanewise
