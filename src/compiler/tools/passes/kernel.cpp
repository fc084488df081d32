// The passes of compiler/kernel/, and the other steps around lowerKernel() that work on IR.
#include "abi/cpu_launch.h"
#include "abi/manifest_io.h"
#include "compiler/check/instrument.h"
#include "compiler/frontend/directed_rounding.h"
#include "compiler/kernel/address_space_queries.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/group_functions.h"
#include "compiler/kernel/manifest/arguments.h"
#include "compiler/kernel/manifest/build_manifest.h"
#include "compiler/kernel/printf.h"
#include "compiler/kernel/program_variables.h"
#include "compiler/kernel/work_item_functions.h"
#include "compiler/library/link_builtins.h"
#include "compiler/service/cpu_module.h"
#include "compiler/service/cpu_targets.h"
#include "compiler/tools/pass_registry.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace lanewise {
namespace {

cl::opt<std::string> retargetCpu("retarget-cpu", cl::desc("The CPU for retarget-to-cpu"),
                                 cl::init("x86-64-v3"));

RegisteredPass::Run infallible(void (*pass)(Module &)) {
  return [=](Module &module) {
    pass(module);
    return Error::success();
  };
}

Error printManifest(Module &module) {
  Expected<ProgramManifest> manifest =
      buildManifest(module, "cpu", {kMaxGroupItems, kMaxGroupItems});
  if (!manifest)
    return manifest.takeError();
  outs() << manifestToJson(*manifest, /*indent=*/1) << "\n";
  return Error::success();
}

Error lowerPrintfAndPrintTable(Module &module) {
  Expected<std::vector<PrintfFormat>> table = lowerPrintf(module);
  if (!table)
    return table.takeError();
  sort(*table, [](auto &left, auto &right) { return left.text < right.text; });
  for (const PrintfFormat &format : *table) {
    outs() << "; format " << static_cast<int32_t>(format.id) << " \"";
    outs().write_escaped(format.text) << "\" [";
    interleaveComma(format.argumentSizes, outs());
    outs() << "]\n";
  }
  return Error::success();
}

void lowerVariablesWithInitialiser(Module &module) {
  const VariableLayout layout = layOutProgramVariables(module);
  addVariableInitialiser(module, layout);
  lowerProgramVariables(layout);
}

Error retarget(Module &module) {
  Expected<const CpuTarget &> target = cpuTarget(retargetCpu, Effort::Quick);
  if (!target)
    return target.takeError();
  retargetToCpu(module, *target, {});
  return Error::success();
}

Error checkFirstKernel(Module &module) {
  Function &kernel = *kernelsOf(module).front();
  KernelManifest manifest;
  if (Error error = describeArguments(kernel, manifest))
    return error;
  instrumentKernel(kernel, manifest, {.check = CheckLevel::Accesses});
  return Error::success();
}

const RegisteredPass passes[] = {
    {"directed-rounding", "Keeps LLVM from folding arithmetic", infallible([](Module &module) {
       protectFloatMode(module, {.f32{.rounding = Rounding::Up}});
     })},
    {"normalise-kernels", "Marks kernels in one way", infallible(normaliseKernels)},
    {"check-calls", "Refuses recursion and undefined symbols",
     [](Module &module) { return checkCalls(module, isBuiltin); }},
    {"print-manifest", "Prints the manifest as JSON", printManifest},
    {"keep-first-kernel", "Removes what the first kernel does not reach",
     [](Module &module) { return keepOnly(*kernelsOf(module).front()); }},
    {"work-item-functions", "Lowers them to implicit queries", infallible(lowerWorkItemFunctions)},
    {"group-functions", "Lowers them to collectives", infallible(lowerGroupFunctions)},
    {"address-space-queries", "Tags generic pointers", infallible(lowerAddressSpaceQueries)},
    {"drop-restrict", "Keeps accesses from crossing barriers",
     infallible(dropRestrictAcrossBarriers)},
    {"printf", "Lowers printf to records and prints the table", lowerPrintfAndPrintTable},
    {"program-variables", "Moves them to their block", infallible(lowerVariablesWithInitialiser)},
    {"retarget-to-cpu", "Makes a spir64 module an x86-64 one", retarget},
    {"check-accesses", "Instruments the first kernel for checked mode", checkFirstKernel},
};

} // namespace
} // namespace lanewise
