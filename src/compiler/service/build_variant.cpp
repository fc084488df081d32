#include "compiler/service/build_variant.h"

#include "compiler/check/instrument.h"
#include "compiler/cpu/common/budgets.h"
#include "compiler/cpu/common/runtime_calls.h"
#include "compiler/cpu/entry/wide_conversions.h"
#include "compiler/cpu/lower_kernel.h"
#include "compiler/cpu/prepare/defined_results.h"
#include "compiler/cpu/services/services.h"
#include "compiler/debug/visible_variables.h"
#include "compiler/kernel/address_space_queries.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/group_functions.h"
#include "compiler/kernel/kernels.h"
#include "compiler/kernel/program_options.h"
#include "compiler/kernel/program_variables.h"
#include "compiler/kernel/work_item_functions.h"
#include "compiler/service/cpu_module.h"
#include "compiler/service/cpu_targets.h"
#include "compiler/service/link_shared_object.h"
#include "compiler/service/step_dumper.h"
#include "compiler/support/bitcode.h"
#include "compiler/support/failure.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A sub-group is one vector, of however many registers.
void fitLanesToSubGroups(const Function &kernel, KernelManifest &manifest, VariantKey &key) {
  // Manifests of the first release lack this.
  manifest.attributes.requiredSubGroupSize = requiredSubGroupSize(kernel);
  manifest.usesSubGroups |= manifest.expectsLockStep;
  if (manifest.usesSubGroups)
    key.lanes = manifest.subGroupItems(key.lanes);
}

/// From front-end IR to the optimised function kEntrySymbol.
Expected<VariantInfo> compileKernel(Module &module, const VariantRequest &request,
                                    const CpuTarget &target, StepObserver observe) {
  KernelManifest manifest = request.kernel;
  VariantKey key = request.key;
  const VariableLayout variables = layOutProgramVariables(module);
  if (Error error = extractKernel(module, manifest.name, variables))
    return error;
  fitLanesToSubGroups(*module.getFunction(manifest.name), manifest, key);
  const ProgramOptions options = programOptionsOf(*module.getFunction(manifest.name));
  if (!options.keepsDebugInfo && !key.explain && key.check == CheckLevel::Off)
    StripDebugInfo(module);
  observe("extract", module);

  cpu::lowerPrintfToCalls(module);
  for (Function &function : module)
    cpu::defineResults(function);
  if (Error error = target.linkLibrary(module, {.relaxedMath = options.relaxedMath,
                                                .floatMode = manifest.floatMode,
                                                .definiteCasts = true}))
    return error;
  observe("link-builtins", module);

  Function &kernel = *module.getFunction(manifest.name);
  cpu::lowerRuntimeServices(module);
  lowerWorkItemFunctions(module);
  lowerGroupFunctions(module);
  lowerAddressSpaceQueries(module);
  dropRestrictAcrossBarriers(module);
  retargetToCpu(module, target, manifest.floatMode);
  observe("retarget", module);

  CheckTable checks;
  if (key.check != CheckLevel::Off) {
    checks = instrumentKernel(kernel, manifest, key);
    observe("check", module);
  }
  // The size of a sub-group is promised to the host, so such a kernel stays on lanes.
  const bool isStepped = options.forDebugger && (!manifest.usesSubGroups || key.lanes == 1);
  VisibleVariables visible;
  if (isStepped) {
    key = {.lanes = 1, .localSize = key.localSize};
    target.machine().setOptLevel(CodeGenOptLevel::None);
    visible.mark(kernel);
  }
  lowerProgramVariables(variables);
  Expected<VariantInfo> info = lowerKernel(kernel, manifest, key, target, observe);
  if (!info)
    return info;
  cpu::convertHalvesThroughFloat(module);
  if (cpu::isTooBranchyToOptimise(module, key))
    target.machine().setOptLevel(CodeGenOptLevel::None);
  visible.describe(module);
  if (!options.keepsDebugInfo)
    StripDebugInfo(module);
  info->checks = std::move(checks);
  return info;
}

} // namespace

Expected<std::unique_ptr<Module>> lowerVariant(const VariantRequest &request,
                                               const CpuTarget &target, LLVMContext &context,
                                               StepDumper &dumper, VariantInfo &variant) {
  std::unique_ptr<Module> module;
  if (Error error = getLazyBitcodeModule(asBuffer(request.bitcode), context).moveInto(module))
    return error;
  Expected<VariantInfo> info = compileKernel(*module, request, target, dumper);
  if (Error error = joinErrors(dumper.takeError(), std::move(info).moveInto(variant)))
    return error;
  exportEntry(*module, target, request.kernel);
  if (Error error = verify(*module, "the code for '" + request.kernel.name + "' is not valid"))
    reportFatalInternalError(std::move(error));
  return module;
}

Error buildVariant(const VariantRequest &request, LLVMContext &context, Reply &reply) {
  Expected<const CpuTarget &> target = cpuTarget(request.cpu, request.key.effort);
  if (!target)
    return target.takeError();

  StepDumper dumper(request);
  Tally::clearAll();
  context.setDiscardValueNames(!dumper.isEnabled() && request.key.check == CheckLevel::Off);
  std::unique_ptr<Module> module;
  if (Error error = lowerVariant(request, *target, context, dumper, reply.variant).moveInto(module))
    return error;
  if (dumper.isEnabled()) {
    dumper.write("tally",
                 arrayRefFromStringRef(Tally::report(*target->machine().getMCSubtargetInfo())));
    dumper.write("s", target->emitCode(*CloneModule(*module), CodeGenFileType::AssemblyFile));
  }
  const Bytes object = target->emitCode(*module, CodeGenFileType::ObjectFile);
  if (Error error = joinErrors(dumper.takeError(), linkCpuObject(object).moveInto(reply.code)))
    return error;
  reply.outcome = Outcome::Success;
  return Error::success();
}

} // namespace lanewise
