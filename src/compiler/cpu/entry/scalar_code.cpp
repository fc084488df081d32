#include "compiler/cpu/entry/scalar_code.h"

#include "compiler/cpu/common/budgets.h"
#include "compiler/library/machine_operations.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/loop_analyses.h"
#include "compiler/support/safe_division.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kVectorsWithinItem("vectors-within-item");

/// Past these sizes, the passes below take more than linear time.
constexpr unsigned kMostInstructions = 6000;
constexpr int64_t kMostAccessesInLoop = 48;

/// Analysing how the accesses of a long loop depend on each other takes longer than all else, and
/// seldom ends in vectors. Returns whether there is such a loop.
bool limitLoopVectoriser(Function &region, Effort effort) {
  const DominatorTree dominators(region);
  const LoopInfo loops(dominators);
  bool hasLongLoop = false;
  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost())
      continue;
    // Our passes take only vectors of a fixed length. LLVM's option for that would not last,
    // since each run of lld resets all options.
    addStringMetadataToLoop(loop, "llvm.loop.vectorize.scalable.enable", 0);
    if (accessCountOf(*loop) > kMostAccessesInLoop) {
      hasLongLoop = true;
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
    } else if (effort == Effort::Quick) {
      addStringMetadataToLoop(loop, "llvm.loop.interleave.count", 1);
    }
  }
  return hasLongLoop;
}

void optimise(Function &region, const VariantKey &key, TargetMachine &machine) {
  const auto run = [&](const Twine &passes) { runLlvmPasses(region, passes.str(), &machine); };
  kVectorsWithinItem.add();
  offerVectorForms(region);
  const bool hasLongLoop = limitLoopVectoriser(region, key.effort);
  run(Twine("loop(indvars),gvn,dse,loop-mssa(licm),loop-vectorize") +
      (hasLongLoop ? "" : ",loop-load-elim"));
  run("instcombine<no-verify-fixpoint>,simplifycfg");
  if (region.getInstructionCount() < kMostInstructions)
    run("slp-vectorizer");
}

} // namespace

void finishScalarRegion(Function &region, const VariantKey &key, TargetMachine &machine) {
  // One lane is the reference for all other code, and stays plain.
  if (key.lanes > 1 && !hasTooManyLoops(region) &&
      (key.effort == Effort::Tuned || region.getInstructionCount() < kMostInstructions))
    optimise(region, key, machine);
  for (Instruction &instruction : instructions(region))
    preventDivisionTrap(instruction);
}

} // namespace lanewise::cpu
