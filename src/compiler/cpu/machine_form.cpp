#include "compiler/cpu/machine_form.h"

#include "compiler/cpu/branchless_choices.h"
#include "compiler/cpu/budgets.h"
#include "compiler/cpu/cpu_costs.h"
#include "compiler/cpu/crowded_loops.h"
#include "compiler/cpu/gapped_stores.h"
#include "compiler/cpu/native_casts.h"
#include "compiler/cpu/native_masked_loads.h"
#include "compiler/cpu/wide_masks.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/loop_analyses.h"

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Strength reduction takes time that grows steeply with a loop's accesses, and saves a few
/// additions that only a short loop notices.
void reduceStrength(Function &function, Effort effort, TargetMachine &machine) {
  const unsigned mostAccesses = effort == Effort::Quick ? 20 : 64;
  if (machine.getOptLevel() != CodeGenOptLevel::None && !hasTooManyLoops(function))
    runLlvmPasses(function, "loop(canon-freeze,loop-reduce)", &machine, [&](const Loop &loop) {
      return loop.isInnermost() && accessCountOf(loop) <= mostAccesses;
    });
}

void avoidMaskRegisters(Function &function, const TargetMachine &machine) {
  // AVX2's masked store is microcoded on AMD's CPUs, and slower than a store for each lane.
  splitGappedStores(function, /*mostLanes=*/UINT_MAX);
  if (const simd::AccessCosts &costs = costsOf(machine).access; costs.maskedStore > 2 * costs.store)
    storeWholeVectors(function);
  widenMasks(function);
  if (hasFeature(machine, "avx"))
    useNativeMaskedLoads(function);
}

} // namespace

void fitToMachine(Function &function, Effort effort, TargetMachine &machine) {
  useNativeCasts(function);
  if (effort == Effort::Tuned)
    splitCrowdedLoops(function, costsOf(machine));
  if (hasFeature(machine, "avx"))
    chooseWithoutBranches(function);
  // LLVM 22 would store a single lane of a truncated vector at its width before truncation.
  if (hasFeature(machine, "avx512f"))
    splitGappedStores(function, /*mostLanes=*/1);
  else
    avoidMaskRegisters(function, machine);
  reduceStrength(function, effort, machine);
  splitLongBlocks(function, effort);
}

} // namespace lanewise::cpu
