#include "compiler/cpu/scalar_code.h"

#include "compiler/cpu/streaming.h"
#include "compiler/library/machine_operations.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/safe_division.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kVectorsWithinItem("vectors-within-item");

/// Past this size, the passes below take more than linear time.
constexpr unsigned kMostInstructions = 6000;

void optimise(Function &region, const VariantKey &key, TargetMachine &machine) {
  const auto run = [&](const Twine &passes) {
    runLlvmPasses(region, (passes + ",instcombine<no-verify-fixpoint>,simplifycfg").str(),
                  &machine);
  };
  kVectorsWithinItem.add();
  prefetchLaterRows(region, key);
  offerVectorForms(region);
  run("loop(indvars),gvn,loop-mssa(licm),loop-vectorize,loop-load-elim");
  if (key.effort == Effort::Tuned && region.getInstructionCount() < kMostInstructions)
    run("slp-vectorizer");
}

} // namespace

void finishScalarRegion(Function &region, const VariantKey &key, TargetMachine &machine) {
  // One lane is the reference for all other code, and stays plain.
  if (key.lanes > 1 &&
      (key.effort == Effort::Tuned || region.getInstructionCount() < kMostInstructions))
    optimise(region, key, machine);
  for (Instruction &instruction : instructions(region))
    preventDivisionTrap(instruction);
}

} // namespace lanewise::cpu
