#include "runtime/cpu/grouping.h"

#include "abi/variant.h"
#include "runtime/build/target_cpu.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <bit>

namespace lanewise {
namespace {

/// With fewer, one slow group leaves the other threads idle.
constexpr uint64_t kGroupsPerThread = 8;
constexpr uint64_t kSuggestedGroupItems = 256;
/// Enough for the tallest tile of vectors, twice.
constexpr uint64_t kFusedTileRows = 16;
constexpr uint64_t kTileItems = 4096;
/// Bounds the private memory that a group keeps across a barrier.
constexpr uint64_t kMaxGroupPrivateBytes = 256 << 20;

uint64_t itemsPerGroup(const Extent &global, uint32_t threads) {
  return threads == 1 ? UINT64_MAX : volume(global) / (threads * kGroupsPerThread);
}

/// The largest multiple of `step` up to `limit` that divides `size`, or zero.
uint64_t largestDivisor(uint64_t size, uint64_t limit, uint64_t step = 1) {
  if (size % step != 0)
    return 0;
  uint64_t divisor = std::min(size, limit) / step * step;
  while (divisor != 0 && size % divisor != 0)
    divisor -= step;
  return divisor;
}

bool canUseHint(const KernelManifest &kernel, const GroupSize &hint, const Extent &global) {
  for (int d = 0; d < 3; ++d)
    if (hint[d] == 0 || global[d] % hint[d] != 0)
      return false;
  return volume(hint) <= maxGroupItems(kernel);
}

/// Scalar code gains nothing from wide rows, so a small range is cut finely enough to share out.
Extent chooseScalarTile(const Extent &global, uint64_t budget) {
  Extent tile{1, 1, 1};
  for (int d = 0; d < 3 && budget > 1; ++d) {
    tile[d] = divideUp(global[d], divideUp(global[d], budget));
    budget /= global[d];
  }
  return tile;
}

Extent chooseTile(const Extent &global, uint32_t threads, TileNeeds needs) {
  if (needs.isScalar && itemsPerGroup(global, threads) < kFusedRowMultiple * kFusedTileRows)
    return chooseScalarTile(global, itemsPerGroup(global, threads));
  const uint64_t budget = std::max<uint64_t>(itemsPerGroup(global, threads), kFusedRowMultiple);
  const uint64_t fullRows = std::min<uint64_t>(global[1], kFusedTileRows);
  const uint64_t widest =
      std::clamp<uint64_t>(budget / fullRows, kFusedRowMultiple, kMostFusedRowItems);

  Extent tile{global[0], 1, 1};
  if (global[0] > widest)
    tile[0] = roundUp(divideUp(global[0], divideUp(global[0], widest)), kFusedRowMultiple);
  tile[0] = std::min(tile[0], global[0]);

  uint64_t rows = std::max(std::min(budget, kTileItems) / tile[0], fullRows);
  rows -= rows % fullRows;
  // A small range gives up whole tiles before it leaves a thread with nothing.
  const uint64_t otherTiles = saturatingMultiply(divideUp(global[0], tile[0]), global[2]);
  while (rows > 1 && otherTiles < threads && otherTiles * divideUp(global[1], rows) < threads)
    rows /= 2;
  tile[1] = std::min(rows, global[1]);
  // A tile that is narrower than a vector takes another quick variant.
  if (volume(global) < uint64_t{kFusedRowMultiple} * threads)
    tile[0] =
        std::min(tile[0], std::bit_floor(std::max<uint64_t>(volume(global) / threads,
                                                            needs.isLong ? 1 : targetCpu().lanes)));
  if (tile[0] == global[0] && tile[1] == global[1])
    tile[2] =
        std::clamp<uint64_t>(std::min(budget, kTileItems) / (tile[0] * tile[1]), 1, global[2]);
  return tile;
}

} // namespace

uint32_t maxGroupItems(const KernelManifest &kernel) {
  if (const auto &required = kernel.attributes.requiredGroupSize)
    return std::min<uint64_t>(volume(*required), kMaxGroupItems);
  uint32_t items = kMaxGroupItems;
  while (items > 1 && saturatingMultiply(items, kernel.privateBytes) > kMaxGroupPrivateBytes)
    items /= 2;
  return items;
}

Extent suggestLocalSize(const KernelManifest &kernel, const Extent &global, uint32_t threads) {
  if (const auto &required = kernel.attributes.requiredGroupSize)
    return {(*required)[0], (*required)[1], (*required)[2]};
  if (const auto &hint = kernel.attributes.groupSizeHint; hint && canUseHint(kernel, *hint, global))
    return {(*hint)[0], (*hint)[1], (*hint)[2]};
  if (volume(global) == 0)
    return {1, 1, 1};

  const uint64_t lanes = kernel.subGroupItems(targetCpu().lanes);
  const uint64_t limit = std::min<uint64_t>(kSuggestedGroupItems, maxGroupItems(kernel));
  const uint64_t budget = std::min(std::max(itemsPerGroup(global, threads), 4 * lanes), limit);
  Extent local{largestDivisor(global[0], budget, lanes), 1, 1};
  if (local[0] == 0)
    local[0] = largestDivisor(global[0], limit);
  for (int d = 1; d < 3; ++d)
    local[d] = largestDivisor(global[d], std::max<uint64_t>(budget / volume(local), 1));
  return local;
}

Extent chooseTileAlong(uint32_t dimension, Extent global, uint32_t threads, TileNeeds needs) {
  std::swap(global[0], global[dimension]);
  Extent tile = chooseTile(global, threads, needs);
  std::swap(tile[0], tile[dimension]);
  return tile;
}

Extent chooseGroupSize(const KernelManifest &kernel, const NDRange &range, uint32_t threads,
                       bool isLong) {
  if (!kernel.observesGroups && volume(range.global) != 0)
    return chooseTile(range.global, threads, {.isLong = isLong});
  return range.local ? *range.local : suggestLocalSize(kernel, range.global, threads);
}

void setGroupSize(LaunchContext &context, const Extent &local) {
  for (int d = 0; d < 3; ++d) {
    context.localSize[d] = local[d];
    context.groupCount[d] = divideUp(context.globalSize[d], local[d]);
  }
}

} // namespace lanewise
