#include "compiler/gpu/gpu_program.h"

#include "compiler/kernel/builtin_calls.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/kernels.h"
#include "compiler/support/failure.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {

Triple tripleOf(const TargetInfo &target) {
  switch (target.family) {
  case TargetFamily::R600:
    return Triple("r600--");
  case TargetFamily::GcnConfig:
    return Triple("amdgcn--");
  case TargetFamily::GcnHsa:
    return Triple("amdgcn-amd-amdhsa");
  case TargetFamily::Nvptx:
    return Triple("nvptx64-nvidia-cuda");
  default:
    return Triple("spir64-unknown-unknown");
  }
}

bool isEntryPoint(const Function &function) {
  using namespace CallingConv;
  return !function.isDeclaration() &&
         (isKernel(function) || is_contained<ID>({AMDGPU_PS, AMDGPU_VS, AMDGPU_GS, AMDGPU_ES,
                                                  AMDGPU_HS, AMDGPU_LS, AMDGPU_CS},
                                                 function.getCallingConv()));
}

void keepEntryPoints(Module &module) {
  for (GlobalObject &symbol : module.global_objects()) {
    const auto *function = dyn_cast<Function>(&symbol);
    symbol.setComdat(nullptr);
    if (!symbol.isDeclaration() && !symbol.hasAppendingLinkage() && !symbol.hasLocalLinkage() &&
        !(function && isEntryPoint(*function)))
      symbol.setLinkage(GlobalValue::InternalLinkage);
  }
  runLlvmPasses(module, "globaldce", nullptr);
}

KernelManifest &recordOf(ProgramManifest &manifest, StringRef name) {
  return *std::ranges::find(manifest.kernels, name, &KernelManifest::name);
}

Error refuseFeatures(const GpuProgram &program, FeatureTest test) {
  for (Function &entry : make_filter_range(*program.module, isEntryPoint)) {
    Expected<Reach> reach = reachOf(&entry);
    if (!reach)
      return reach.takeError();
    for (const Function *function : reach->functions)
      for (const Instruction &instruction : instructions(*function))
        if (const std::string feature = test(instruction); !feature.empty())
          return unsupported(program, entry.getName(), feature);
  }
  return Error::success();
}

Error refuseBuiltins(const GpuProgram &program,
                     function_ref<bool(StringRef name, const Type &result)> isMissing) {
  return refuseFeatures(program, [&](const Instruction &instruction) -> std::string {
    const auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration())
      return "";
    const StringRef name = builtinNameOf(*callee).name;
    return isMissing(name, *call->getType()) ? name.str() : "";
  });
}

Error unsupported(const GpuProgram &program, StringRef kernel, const Twine &feature) {
  return failure("kernel '" + kernel + "' uses " + feature + ", which " + program.target.name +
                 " does not support");
}

} // namespace lanewise
