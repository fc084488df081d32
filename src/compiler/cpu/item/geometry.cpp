#include "compiler/cpu/item/geometry.h"

#include "abi/cpu_launch.h"
#include "compiler/support/tally.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace lanewise::cpu {
namespace {

const Tally kFusedGroups("fused-groups");
const Tally kStrips("strips");
const Tally kFlatGroups("flat-groups");

bool isNarrow(uint32_t row, unsigned lanes) {
  return row < 4 * lanes && (row % lanes != 0 || row == lanes);
}

bool isFlatBetter(const KernelManifest &manifest, const std::optional<GroupSize> &size,
                  unsigned lanes) {
  if (!size)
    return manifest.usesSubGroups;
  const uint32_t row = (*size)[0];
  if (row % lanes == 0 || (*size)[1] * (*size)[2] == 1)
    return false;
  // Ids stay linear in a flat group only if the row is a power of two.
  return manifest.usesSubGroups || std::has_single_bit(row) || 2 * row < lanes;
}

} // namespace

std::optional<uint32_t> Geometry::slotsPerRow() const {
  if (!localSize || traversal == Traversal::Strips)
    return std::nullopt;
  return llvm::alignTo(extents[0].value_or(1), lanes);
}

uint32_t Geometry::slotCount() const {
  const std::optional<uint32_t> row = slotsPerRow();
  return row ? *row * extents[1].value_or(1) * extents[2].value_or(1) : kMaxGroupItems;
}

uint32_t Geometry::rowAlignment() const {
  if (traversal == Traversal::Strips && localSize)
    return std::gcd((*localSize)[0], widestTile);
  return laneDimension == 0 || traversal != Traversal::Fused ? widestTile : 1;
}

uint32_t Geometry::groupsPerVector() const {
  return traversal == Traversal::Strips && localSize ? lanes / std::gcd((*localSize)[0], lanes) : 1;
}

bool Geometry::isWhole(unsigned loop) const {
  if (traversal == Traversal::Fused)
    return extents[loop] == 1U;
  return traversal != Traversal::Strips || loop > 0;
}

unsigned Geometry::dimensionOf(unsigned loop) const {
  if (loop == 0)
    return laneDimension;
  return loop == laneDimension ? 0 : loop;
}

void Geometry::fitLanesTo(std::optional<uint32_t> extent) {
  if (extent && *extent < lanes)
    lanes = std::bit_ceil(*extent);
}

void Geometry::acceptAnyGroups() {
  if (traversal == Traversal::Fused)
    lanes = widestTile = 1;
}

Geometry chooseGeometry(const KernelManifest &manifest, const VariantKey &key, const Needs &needs) {
  const unsigned mostLanes =
      key.schedule.plan == kScalarPlan && !manifest.usesSubGroups ? 1 : key.lanes;
  Geometry geometry{.lanes = mostLanes};
  if (!manifest.observesGroups) {
    kFusedGroups.add();
    geometry.traversal = Traversal::Fused;
    geometry.widestTile = key.rowMultiple;
    geometry.lanes = std::min(geometry.lanes, key.rowMultiple);
    if (key.globalSize)
      std::ranges::copy(*key.globalSize, geometry.extents.begin());
  } else {
    geometry.localSize = key.localSize;
    if (!key.localSize && manifest.requiresUniformGroups)
      geometry.localSize = manifest.attributes.requiredGroupSize;
    geometry.laneDimension = needs.laneDimension;
    std::optional<GroupSize> size = geometry.localSize;
    if (size) {
      std::swap((*size)[0], (*size)[needs.laneDimension]);
      std::ranges::copy(*size, geometry.extents.begin());
    }
    if (size && needs.laneDimension == 0 && !needs.itemsCooperate && !manifest.usesSubGroups &&
        mostLanes > 1 && isNarrow((*size)[0], mostLanes)) {
      kStrips.add();
      geometry.traversal = Traversal::Strips;
      geometry.extents[0] = key.globalSize ? std::optional((*key.globalSize)[0]) : std::nullopt;
    } else if (isFlatBetter(manifest, size, mostLanes)) {
      kFlatGroups.add();
      geometry.traversal = Traversal::Flat;
      geometry.extents = {std::nullopt, 1, 1};
      if (size)
        geometry.extents[0] = (*size)[0] * (*size)[1] * (*size)[2];
    }
  }
  // A fused kernel may yet lay its lanes along any dimension.
  if (!manifest.usesSubGroups)
    geometry.fitLanesTo(geometry.traversal == Traversal::Fused ? std::ranges::max(geometry.extents)
                                                               : geometry.extents[0]);
  return geometry;
}

} // namespace lanewise::cpu
