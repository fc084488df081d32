#include "compiler/cpu/lane_dimension.h"

#include "compiler/cpu/group_shapes.h"
#include "compiler/simd/access_groups.h"

#include <llvm/IR/InstIterator.h>

#include <cmath>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr double kAssumedTrips = 16;
/// The runtime's tiles are long in dimension 0, so the other must be clearly better.
constexpr double kRequiredGain = 2;

double countScatteredAccesses(const ItemFunction &item, bool smallBuffers) {
  Function &function = *item.function;
  const unsigned lanes = item.geometry.lanes;
  const simd::ShapeAnalysis shapes(
      function,
      withTile({.lanes = lanes, .smallObjects = smallBuffers}, {}, function, item.geometry, false));
  double count = 0;
  for (Instruction &access : instructions(function)) {
    if (!simd::isPlainAccess(access) || getLoadStoreAddressSpace(&access) == 0)
      continue;
    const simd::Shape &address = shapes.shapeOf(getLoadStorePointerOperand(&access));
    const uint64_t bytes = function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    if (!address.hasBase() || static_cast<uint64_t>(address.span()) > bytes * lanes * lanes / 2)
      count += std::pow(kAssumedTrips, shapes.flow().loops().getLoopDepth(access.getParent()));
  }
  return count;
}

void transpose(ItemFunction &item) {
  Function &function = *item.function;
  llvm::Argument *first = function.getArg(kPositionX);
  llvm::Argument *second = function.getArg(kPositionY);
  const SmallVector<Use *> usesOfFirst = to_vector(make_pointer_range(first->uses()));
  second->replaceAllUsesWith(first);
  for (Use *use : usesOfFirst)
    use->set(second);

  const AttrBuilder ofFirst(function.getContext(), first->getAttributes());
  const AttrBuilder ofSecond(function.getContext(), second->getAttributes());
  function.addParamAttrs(kPositionX, ofSecond);
  function.addParamAttrs(kPositionY, ofFirst);
  std::swap(item.geometry.extents[0], item.geometry.extents[1]);
  item.geometry.isTransposed = !item.geometry.isTransposed;
}

} // namespace

void chooseLaneDimension(ItemFunction &item, bool smallBuffers) {
  const Geometry &geometry = item.geometry;
  if (geometry.traversal != Traversal::Fused || geometry.lanes == 1 ||
      item.input(kPositionY)->use_empty() ||
      geometry.extents[1].value_or(geometry.lanes) < geometry.lanes)
    return;
  const double alongFirst = countScatteredAccesses(item, smallBuffers);
  if (alongFirst == 0)
    return;
  transpose(item);
  if (kRequiredGain * countScatteredAccesses(item, smallBuffers) > alongFirst)
    transpose(item);
}

} // namespace lanewise::cpu
