#include "compiler/cpu/entry/machine_form.h"

#include "compiler/cpu/common/budgets.h"
#include "compiler/cpu/entry/crowded_loops.h"
#include "compiler/cpu/entry/paired_rows.h"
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

void fitToMachine(Function &function, const VariantKey &key, const CpuTarget &target) {
  const Effort effort = key.effort;
  if (effort == Effort::Tuned)
    splitCrowdedLoops(function, target.costs());
  // One lane is the reference for all other code, and stays plain.
  if (key.lanes > 1 && !hasTooManyLoops(function))
    pairRows(function);
  target.applyLateFixes(function);
  reduceStrength(function, effort, target);
  splitLongBlocks(function, effort);
}

} // namespace lanewise::cpu
