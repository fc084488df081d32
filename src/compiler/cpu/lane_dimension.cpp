#include "compiler/cpu/lane_dimension.h"

#include "compiler/cpu/group_shapes.h"
#include "compiler/simd/access_groups.h"
#include "compiler/support/tally.h"

#include <llvm/IR/InstIterator.h>

#include <cmath>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kLaneDimensions("lane-dimensions");

constexpr double kAssumedTrips = 16;
/// Relative to a gather or scatter.
constexpr double kVectorAccessCost = 1.0 / 8;
/// Only rows along dimension 0 are known to be aligned, so another must be clearly better.
constexpr double kRequiredGain = 1.5;

double costPerItem(const ItemFunction &item, bool smallBuffers) {
  Function &function = *item.function;
  const unsigned lanes = item.geometry.lanes;
  const simd::ShapeAnalysis shapes(
      function,
      withTile({.lanes = lanes, .smallObjects = smallBuffers}, {}, function, item.geometry, false));
  double cost = kVectorAccessCost;
  for (Instruction &access : instructions(function)) {
    if (!simd::isPlainAccess(access) || getLoadStoreAddressSpace(&access) == 0)
      continue;
    const simd::Shape &address = shapes.shapeOf(getLoadStorePointerOperand(&access));
    const uint64_t bytes = function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    const bool isScattered =
        !address.hasBase() || static_cast<uint64_t>(address.span()) > bytes * lanes * lanes / 2;
    cost += (isScattered ? 1 : kVectorAccessCost) *
            std::pow(kAssumedTrips, shapes.flow().loops().getLoopDepth(access.getParent()));
  }
  return cost / std::min(lanes, item.geometry.extents[0].value_or(lanes));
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

void chooseLaneDimension(ItemFunction &item, bool smallBuffers) {
  Geometry &geometry = item.geometry;
  if (geometry.traversal != Traversal::Fused || geometry.lanes == 1)
    return;
  std::optional<double> least;
  unsigned best = 0;
  for (const unsigned dimension : {kPositionY, kPositionZ}) {
    if (item.input(dimension)->use_empty())
      continue;
    if (!least)
      least = costPerItem(item, smallBuffers) / kRequiredGain;
    exchangeLoops(item, dimension);
    if (const double cost = costPerItem(item, smallBuffers); cost < *least) {
      least = cost;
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
