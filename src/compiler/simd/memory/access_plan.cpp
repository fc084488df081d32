#include "compiler/simd/memory/access_plan.h"

#include "compiler/simd/memory/dense_access.h"
#include "compiler/simd/memory/nearby_gather.h"
#include "compiler/simd/memory/record_access.h"
#include "compiler/simd/memory/table_lookup.h"
#include "compiler/simd/memory/transposed_access.h"

#include <cmath>

using namespace llvm;

namespace lanewise::simd {
namespace {

constexpr double kShuffleLatency = 6;
constexpr double kGatherLatency = 30;

} // namespace

AccessPlan planAccess(const AccessGroup &group, const ShapeAnalysis &shapes, Fullness fullness) {
  const Chunk &chunk = shapes.chunk();
  const AccessCosts &costs = chunk.costs;
  const Shape &address = shapes.shapeOf(getLoadStorePointerOperand(group.leader));
  const bool stores = isa<StoreInst>(group.leader);
  const bool isFull = fullness != Fullness::Masked;
  const double lanes = chunk.lanes;
  const auto members = static_cast<double>(group.members.size());
  const double single = stores ? costs.store : costs.load;
  const double registers = chunk.registersFor(
      group.leader->getDataLayout().getTypeSizeInBits(getLoadStoreType(group.leader)));
  if (address.hasBase() && address.offsets.empty())
    return {AccessKind::Uniform, single, 0};

  // With all lanes on, those that are clipped would fail the test.
  const std::optional<DenseAccess> dense =
      address.isClipped && isFull ? std::nullopt : DenseAccess::plan(shapes, group, isFull);
  const double windows = dense ? static_cast<double>(dense->windowCount()) : HUGE_VAL;
  if (fullness == Fullness::WholeChunk && isTransposed(group, shapes) &&
      windows * chunk.rows > members * lanes)
    return {AccessKind::Transposed, 2 * members * registers, 2 * kShuffleLatency,
            members * lanes * (stores ? 1 : 0.8)};
  if (dense && dense->isInterleaved())
    return {AccessKind::Dense, registers * windows * (single + costs.shuffle), kShuffleLatency, 0,
            windows};
  if (dense) {
    // A store must leave its gaps alone.
    const double each = stores && (!isFull || windows > members) ? costs.maskedStore : single;
    const bool interleaves = isPowerOf2_64(dense->windowCount());
    // Each window needs its own arrangement of the mask.
    const double steps = std::log2(windows) + (isFull || windows == 1 ? 0 : 1);
    return {AccessKind::Dense,
            registers * windows * (each + steps * (interleaves ? costs.shuffle : costs.permute)),
            windows > 1 ? kShuffleLatency : 0, 0, windows};
  }
  if (isTableLookup(group, shapes))
    return {AccessKind::Table, 3, kShuffleLatency};
  if (NearbyGather::mayApply(group, shapes))
    return {AccessKind::Nearby, (4 + costs.gather * lanes) / 2, 2 * kShuffleLatency};
  if (isRecordAccess(group, chunk.lanes))
    return {AccessKind::Records,
            lanes * (single + 1) + costs.shuffle * members * registers * std::log2(lanes),
            kGatherLatency, 0, lanes};
  return {AccessKind::Gather, members * lanes * (stores ? costs.scatter : costs.gather),
          kGatherLatency, 0, members * lanes};
}

} // namespace lanewise::simd
