#include "compiler/cpu/entry/machine_form.h"

#include "compiler/cpu/common/budgets.h"
#include "compiler/cpu/entry/crowded_loops.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/loop_analyses.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Strength reduction takes time that grows steeply with a loop's accesses, and saves a few
/// additions that only a short loop notices.
void reduceStrength(Function &function, Effort effort, const CpuTarget &target) {
  const unsigned mostAccesses = effort == Effort::Quick ? 20 : 64;
  if (target.machine().getOptLevel() != CodeGenOptLevel::None && !hasTooManyLoops(function))
    runLlvmPasses(function, "loop(canon-freeze,loop-reduce)", &target.machine(),
                  [&](const Loop &loop) {
                    return loop.isInnermost() && accessCountOf(loop) <= mostAccesses;
                  });
}

} // namespace

void fitToMachine(Function &function, Effort effort, const CpuTarget &target) {
  if (effort == Effort::Tuned)
    splitCrowdedLoops(function, target.costs());
  target.applyLateFixes(function);
  reduceStrength(function, effort, target);
  splitLongBlocks(function, effort);
}

} // namespace lanewise::cpu
