#include "compiler/service/build_variant.h"

#include "compiler/cpu/lower_kernel.h"
#include "compiler/kernel/address_space_queries.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/group_functions.h"
#include "compiler/kernel/printf.h"
#include "compiler/kernel/program_options.h"
#include "compiler/kernel/program_variables.h"
#include "compiler/kernel/work_item_functions.h"
#include "compiler/library/link_builtins.h"
#include "compiler/service/cpu_machine.h"
#include "compiler/service/cpu_module.h"
#include "compiler/service/link_shared_object.h"
#include "compiler/service/step_dumper.h"
#include "compiler/support/bitcode.h"
#include "compiler/support/emit_code.h"
#include "compiler/support/failure.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Loads the kernel and what it reaches, and drops the rest unread.
Error extractKernel(Module &module, StringRef name) {
  const VariableLayout variables = layOutProgramVariables(module);
  Function *kernel = name == kVariableInitialiser ? &addVariableInitialiser(module, variables)
                                                  : module.getFunction(name);
  if (!kernel || kernel->isDeclaration())
    return failure("the program has no kernel '" + name + "'");
  if (Error error = reachOf(kernel).takeError())
    return error;
  // Strings are told apart by their variables, so this comes before those move.
  if (Error error = lowerPrintf(module).takeError())
    return error;
  lowerProgramVariables(variables);
  return keepOnly(*kernel);
}

/// Leaves the module as lowerKernel() expects it, and returns the kernel.
Expected<Function &> prepareKernel(Module &module, const VariantRequest &request,
                                   const TargetMachine &machine, StepObserver observe) {
  const KernelManifest &manifest = request.kernel;
  if (Error error = extractKernel(module, manifest.name))
    return error;
  const ProgramOptions options = programOptionsOf(*module.getFunction(manifest.name));
  if (!options.keepsDebugInfo && !request.key.explain)
    StripDebugInfo(module);
  observe("extract", module);

  if (Error error = linkBuiltins(module, {.relaxedMath = options.relaxedMath,
                                          .x86Features = machine.getTargetFeatureString()}))
    return error;
  observe("link-builtins", module);

  lowerWorkItemFunctions(module);
  lowerGroupFunctions(module);
  lowerAddressSpaceQueries(module);
  dropRestrictAcrossBarriers(module);
  observe("lower-builtins", module);

  Function &kernel = *module.getFunction(manifest.name);
  retargetToCpu(module, machine, manifest.floatMode);
  observe("retarget", module);
  return kernel;
}

} // namespace

Error buildVariant(const VariantRequest &request, LLVMContext &context, Reply &reply) {
  Expected<TargetMachine &> machine = cpuMachine(request.cpu, request.key.effort);
  if (!machine)
    return machine.takeError();
  if (Error error = checkHostCanRun(*machine))
    return error;
  StepDumper dumper(request);
  context.setDiscardValueNames(!dumper.isEnabled());
  std::unique_ptr<Module> module;
  if (Error error = getLazyBitcodeModule(asBuffer(request.bitcode), context).moveInto(module))
    return error;

  Expected<Function &> kernel = prepareKernel(*module, request, *machine, dumper);
  if (!kernel)
    return joinErrors(dumper.takeError(), kernel.takeError());
  Expected<VariantInfo> info = lowerKernel(*kernel, request.kernel, request.key, *machine, dumper);
  if (Error error = joinErrors(dumper.takeError(), std::move(info).moveInto(reply.variant)))
    return error;
  exportEntry(*module, *machine, request.kernel);
  if (Error error = verify(*module, "internal fault: the code for '" + request.kernel.name +
                                        "' is not valid"))
    return error;

  if (dumper.isEnabled())
    dumper.write("s", emitCode(*CloneModule(*module), *machine, CodeGenFileType::AssemblyFile));
  const Bytes object = emitCode(*module, *machine, CodeGenFileType::ObjectFile);
  if (Error error = joinErrors(dumper.takeError(), linkCpuObject(object).moveInto(reply.code)))
    return error;
  reply.outcome = Outcome::Success;
  return Error::success();
}

} // namespace lanewise
