#include "compiler/spirv/standard_builtins.h"

#include "abi/spirv_module.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/library/link_builtins.h"
#include "compiler/spirv/operations.h"
#include "compiler/spirv/synchronisation.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise {
namespace {

CallLowering renameTo(StringLiteral name, StringRef parameters) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    return callOperation(builder, name, parameters, call.getType(),
                         to_vector_of<Value *>(call.args()));
  };
}

/// For the plain copy the back end makes up a stride of 32 bits, which is invalid.
CallLowering stridedCopy(StringRef parameters) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    SmallVector<Value *> operands(call.args());
    operands.insert(operands.end() - 1, ConstantInt::get(sizeType(*call.getModule()), 1));
    return callOperation(builder, "async_work_group_strided_copy",
                         parameters.rsplit("9ocl_event").first + "m9ocl_event", call.getType(),
                         operands);
  };
}

/// SPIR-V numbers these from zero, and OpenCL C from `first`.
CallLowering formatQuery(StringLiteral operation, StringRef parameters, uint32_t first) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    return builder.CreateAdd(
        callOperation(builder, operation, parameters, call.getType(), call.getArgOperand(0)),
        builder.getInt32(first));
  };
}

/// SPIR-V wants an exponent for each component.
CallLowering spreadExponent(StringRef parameters) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    const unsigned width = cast<FixedVectorType>(call.getType())->getNumElements();
    return callOperation(
        builder, "ldexp", parameters.drop_back() + "Dv" + Twine(width) + "_i", call.getType(),
        {call.getArgOperand(0), builder.CreateVectorSplat(width, call.getArgOperand(1))});
  };
}

/// The back end forgets that three aligned halves take the room of four, so the load is marked.
CallLowering alignedHalves(StringRef parameters) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    return callOperation(builder, kAlignedHalvesStandIn, "Dv3_f", call.getType(),
                         renameTo("vload_half3", parameters)(builder, call));
  };
}

CallLowering explicitCast(StringLiteral operation, spv::StorageClass storage) {
  return [=](IRBuilderBase &builder, CallInst &call) {
    return callOperation(builder, operation, "PU3AS4vi", call.getType(),
                         {call.getArgOperand(0), builder.getInt32(storage)});
  };
}

CallLowering loweringOf(const BuiltinName &builtin) {
  const auto [name, parameters] = builtin;
  if (name == "ldexp" && parameters.starts_with("Dv") && !parameters.ends_with("_i"))
    return spreadExponent(parameters);
  return StringSwitch<CallLowering>(name)
      .Case("get_local_thread_id", renameTo("get_sub_group_id", "v"))
      .Case("get_stage_in_grid_origin", renameTo("get_global_offset", "j"))
      .Case("get_stage_in_grid_size", renameTo("get_global_size", "j"))
      .Case("async_work_group_copy", stridedCopy(parameters))
      .Case("get_image_channel_order", formatQuery(kImageOrderStandIn, parameters, 0x10B0))
      .Case("get_image_channel_data_type", formatQuery(kImageFormatStandIn, parameters, 0x10D0))
      .Case("vloada_half3", alignedHalves(parameters))
      .Case("__to_global", explicitCast("__spirv_GenericCastToPtrExplicit_ToGlobal",
                                        spv::StorageClassCrossWorkgroup))
      .Case("__to_local",
            explicitCast("__spirv_GenericCastToPtrExplicit_ToLocal", spv::StorageClassWorkgroup))
      .Case("__to_private",
            explicitCast("__spirv_GenericCastToPtrExplicit_ToPrivate", spv::StorageClassFunction))
      .Default(nullptr);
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
    return source == builtin.getReturnType() || name.starts_with("convert_double") ||
           name.starts_with("convert_half") || (!givesFloat && source->isIntOrIntVectorTy());
  }
  return name == "any" || name == "all" || name.starts_with("atom") ||
         name.ends_with("mem_fence") || name.starts_with("vstorea_half3") ||
         name.starts_with("bitfield_") || (name.starts_with("dot") && !givesFloat);
}

} // namespace

Error useStandardBuiltins(GpuProgram &program) {
  if (Error error = refuseBuiltins(program, isMissing))
    return error;
  replaceBuiltinCalls(*program.module, loweringOf);
  if (Error error = linkChosenBuiltins(*program.module, {}, needsOurLibrary))
    return error;
  spellOutSynchronisation(*program.module);
  return Error::success();
}

} // namespace lanewise
