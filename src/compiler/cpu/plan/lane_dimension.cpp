#include "compiler/cpu/plan/lane_dimension.h"

#include "compiler/cpu/common/atomics.h"
#include "compiler/cpu/common/locality.h"
#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/cpu/item/group_shapes.h"
#include "compiler/cpu/plan/chunks.h"
#include "compiler/cpu/prepare/split_vectors.h"
#include "compiler/kernel/collectives.h"
#include "compiler/simd/memory/access_plan.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kLaneDimensions("lane-dimensions");
const Tally kLocalLaneDimensions("local-lane-dimensions");

/// Only rows along dimension 0 are known to be aligned, so another must be clearly better.
constexpr double kRequiredGain = 1.5;
constexpr double kScatteredFactor = 3;
/// As a binary logarithm.
constexpr double kRequiredSpread = 2;
constexpr unsigned kMostInstructionsToTry = 8000;

/// Of the accesses to memory that is not private, for one work-item.
struct AccessCycles {
  double all = 0;
  /// What the same accesses would take if each were one plain vector.
  double least = 0;
};

AccessCycles accessCyclesOf(const ItemFunction &item, bool smallBuffers, const CpuTarget &target) {
  const Geometry &geometry = item.geometry;
  const simd::ShapeAnalysis shapes(*item.function,
                                   withTile(chunkFor(target, geometry.lanes, smallBuffers), {},
                                            *item.function, geometry, false));
  const simd::AccessCosts &costs = shapes.chunk().costs;
  const double filled = std::min(geometry.lanes, geometry.extents[0].value_or(geometry.lanes));
  AccessCycles cycles{costs.store / filled, costs.store / filled};
  for (const LoopBodyCode &body : loopBodiesOf(shapes, HotLoops::Deepest))
    for (Instruction *last : body.code) {
      if (!last->isTerminator())
        continue;
      for (const simd::AccessGroup &group : simd::groupAccesses(*last->getParent(), shapes)) {
        if (spaceOf(*group.leader) == AddressSpace::Private)
          continue;
        const double weight = body.repeats / filled;
        cycles.all += weight * simd::planAccess(group, shapes, simd::Fullness::WholePart).cycles;
        cycles.least += weight * costs.store * static_cast<double>(group.members.size());
      }
    }
  return cycles;
}

/// Collectives count work-items in their linear order, and code for GPUs expects neighbours in
/// that order to run in lockstep.
bool dependsOnLinearOrder(const Instruction &instruction) {
  const std::optional<Collective> collective = asCollective(instruction);
  return collective ? collective->kind != CollectiveKind::Barrier
                    : communicates(instruction, Peers::Any) && !isa<FenceInst>(instruction);
}

/// A second call undoes the first.
void exchangeLoops(ItemFunction &item, unsigned loop) {
  Function &function = *item.function;
  llvm::Argument *first = function.getArg(kPositionX);
  llvm::Argument *second = function.getArg(loop);
  const SmallVector<Use *> usesOfFirst = to_vector(make_pointer_range(first->uses()));
  second->replaceAllUsesWith(first);
  for (Use *use : usesOfFirst)
    use->set(second);

  const AttrBuilder ofFirst(function.getContext(), first->getAttributes());
  const AttrBuilder ofSecond(function.getContext(), second->getAttributes());
  function.addParamAttrs(kPositionX, ofSecond);
  function.addParamAttrs(loop, ofFirst);
  std::swap(item.geometry.extents[0], item.geometry.extents[loop]);
  item.geometry.laneDimension = item.geometry.laneDimension == 0 ? loop : 0;
}

} // namespace

unsigned chooseLocalDimension(Function &kernel, const KernelManifest &manifest,
                              const VariantKey &key, Needs needs, const CpuTarget &target) {
  const Geometry usual = chooseGeometry(manifest, key, needs);
  const std::optional<GroupSize> &size = usual.localSize;
  if (!size || (*size)[1] * (*size)[2] == 1 || key.lanes == 1 || key.schedule.plan == kScalarPlan ||
      manifest.usesSubGroups || key.check != CheckLevel::Off ||
      kernel.getInstructionCount() > kMostInstructionsToTry ||
      any_of(instructions(kernel), dependsOnLinearOrder))
    return 0;
  const auto cyclesAlong = [&](unsigned dimension) {
    needs.laneDimension = dimension;
    ValueToValueMapTy copies;
    const ItemFunction item = makeItemFunction(*CloneFunction(&kernel, copies), manifest, key,
                                               chooseGeometry(manifest, key, needs));
    runLlvmPasses(*item.function, "sroa<modify-cfg>,infer-generic-pointers", &target.machine());
    splitVectors(*item.function);
    // An access counts where it will be, so not in a loop in which it stays the same.
    runLlvmPasses(*item.function,
                  "early-cse,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm)",
                  &target.machine());
    simd::normaliseControlFlow(*item.function);
    const AccessCycles cycles = accessCyclesOf(item, key.smallBuffers, target);
    item.function->eraseFromParent();
    return cycles;
  };

  const AccessCycles first = cyclesAlong(0);
  double least = first.all / kRequiredGain;
  unsigned best = 0;
  for (const unsigned dimension : {1, 2})
    if ((*size)[dimension] > 1 && least > first.least)
      if (const double cycles = cyclesAlong(dimension).all; cycles < least) {
        least = cycles;
        best = dimension;
      }
  kLocalLaneDimensions.add(best != 0);
  return best;
}

void chooseGlobalDimension(ItemFunction &item, bool smallBuffers, const CpuTarget &target) {
  Geometry &geometry = item.geometry;
  if (geometry.traversal != Traversal::Fused ||
      (item.input(kPositionY)->use_empty() && item.input(kPositionZ)->use_empty()))
    return;
  const auto cycles = [&] {
    return geometry.lanes == 1 ? AccessCycles{} : accessCyclesOf(item, smallBuffers, target);
  };
  const auto spread = [&] { return spreadAlong(*item.function, *item.input(kPositionX)); };
  const AccessCycles first = cycles();
  double least = first.all / kRequiredGain;
  // Where no dimension gives vectors, neighbours should at least share pages and prefetches.
  std::optional<double> leastSpread;
  if (first.all >= kScatteredFactor * first.least)
    leastSpread = spread() - kRequiredSpread;
  unsigned best = 0;
  for (const unsigned dimension : {kPositionY, kPositionZ}) {
    if (item.input(dimension)->use_empty())
      continue;
    exchangeLoops(item, dimension);
    if (const double cost = cycles().all; cost < least) {
      least = cost;
      leastSpread.reset();
      best = dimension;
    } else if (leastSpread && cost <= first.all && spread() < leastSpread) {
      leastSpread = spread();
      best = dimension;
    }
    exchangeLoops(item, dimension);
  }
  if (best != 0)
    exchangeLoops(item, best);
  kLaneDimensions.add(best != 0);
  geometry.fitLanesTo(geometry.extents[0]);
}

} // namespace lanewise::cpu
