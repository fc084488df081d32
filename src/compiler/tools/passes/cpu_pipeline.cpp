// The CPU pipeline on the first kernel of a spir64 module that calls only work-item and work-group
// functions. --print-step shows the IR after any one of its steps.
#include "abi/cpu_launch.h"
#include "compiler/cpu/lower_kernel.h"
#include "compiler/kernel/group_functions.h"
#include "compiler/kernel/manifest/build_manifest.h"
#include "compiler/kernel/work_item_functions.h"
#include "compiler/service/cpu_module.h"
#include "compiler/service/cpu_targets.h"
#include "compiler/support/failure.h"
#include "compiler/tools/pass_registry.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace lanewise {
namespace {

cl::list<uint32_t> localSize("local-size", cl::desc("The known local size"), cl::CommaSeparated);
cl::list<uint32_t> globalSize("global-size", cl::desc("The known global size"), cl::CommaSeparated);
cl::opt<std::string> cpuName("cpu", cl::desc("As LANEWISE_CPU"), cl::init("x86-64-v4"));
cl::opt<bool> tuned("tuned", cl::desc("Compile with full effort"));
cl::opt<bool> huge("huge", cl::desc("The launch outgrows the caches"));
cl::opt<uint32_t> plan("plan", cl::desc("As LANEWISE_PLAN"));
cl::opt<std::string> printStep("print-step",
                               cl::desc("Print the IR after this step of lower-kernel"));

std::optional<GroupSize> sizeFrom(const cl::list<uint32_t> &option) {
  if (option.empty())
    return std::nullopt;
  GroupSize size{1, 1, 1};
  for (const auto [extent, given] : zip(size, option))
    extent = given;
  return size;
}

VariantKey keyFromOptions() {
  VariantKey key = typicalKey({}, 1);
  key.effort = tuned ? Effort::Tuned : Effort::Quick;
  key.localSize = sizeFrom(localSize);
  key.globalSize = sizeFrom(globalSize);
  key.footprint = huge ? Footprint::Huge : Footprint::Small;
  key.schedule.plan = plan % kPlanCount;
  return key;
}

Error lowerFirstKernel(Module &module) {
  VariantKey key = keyFromOptions();
  Expected<ProgramManifest> manifest =
      buildManifest(module, "cpu", {kMaxGroupItems, kMaxGroupItems});
  if (!manifest)
    return manifest.takeError();
  const auto kernel =
      find_if(manifest->kernels, [](const KernelManifest &entry) { return entry.isKernel; });
  if (kernel == manifest->kernels.end())
    return failure("the module has no kernel");
  Expected<const CpuTarget &> target = cpuTarget(cpuName, key.effort);
  if (!target)
    return target.takeError();
  key.lanes = target->describe("").lanes;

  Function &function = *module.getFunction(kernel->name);
  lowerWorkItemFunctions(module);
  lowerGroupFunctions(module);
  retargetToCpu(module, *target, kernel->floatMode);
  const auto print = [](StringRef step, const Module &state) {
    if (step == printStep)
      outs() << state;
  };
  return lowerKernel(function, *kernel, key, *target, print).takeError();
}

const RegisteredPass lower("lower-kernel", "Runs the CPU pipeline", lowerFirstKernel);

} // namespace
} // namespace lanewise
