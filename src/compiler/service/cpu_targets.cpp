// The one place that lists instruction sets.
#include "compiler/service/cpu_targets.h"

#include "compiler/arm/arm_cpu.h"
#include "compiler/arm/arm_target.h"
#include "compiler/x86/x86_target.h"

#include <map>

using namespace llvm;

namespace lanewise {

Expected<const CpuTarget &> cpuTarget(StringRef cpu, Effort effort) {
  static std::map<std::string, std::unique_ptr<CpuTarget>> targets;
  std::unique_ptr<CpuTarget> &target = targets[cpu.str()];
  if (!target)
    if (Error error = (namesArmCpu(cpu) ? makeArmTarget : makeX86Target)(cpu).moveInto(target))
      return error;
  TargetMachine &machine = target->machine();
  machine.setOptLevel(effort == Effort::Tuned ? CodeGenOptLevel::Default : CodeGenOptLevel::Less);
  // Unoptimised code generation turns this on, and leaves it so.
  machine.setFastISel(false);
  return *target;
}

} // namespace lanewise
