#include "compiler/cpu/plan/tiling.h"

#include "compiler/cpu/regions/private_memory.h"

#include <cmath>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Tiles are 1, 2, 4 or 8 vectors each way.
constexpr unsigned kSides = 4;
static_assert(kFirstTilePlan + kSides * kSides == kPlanCount);
/// A larger tile takes longer to compile and fits fewer ranges, so it must gain this much for each
/// doubling. Rows also multiply the streams that the prefetcher must follow.
constexpr double kColumnHandicap = 1.06;
constexpr double kRowHandicap = 1.07;
/// For the masks and tests of the code that runs what the tiles leave.
constexpr double kCarefulHandicap = 1.3;
constexpr unsigned kMostInstructions = 12'000;
constexpr double kRivalMargin = 1.6;
constexpr size_t kMostRivals = 3;

Tile tileOf(uint32_t plan) {
  return {1U << (plan - kFirstTilePlan) % kSides, 1U << (plan - kFirstTilePlan) / kSides};
}

bool fits(const Tile &tile, const Region &region, const Geometry &geometry) {
  const unsigned lanes = geometry.lanes;
  const unsigned parts = tile.columns * tile.rows;
  const bool usesRows = !region.function->getArg(kPositionY)->use_empty() || region.extents[1];
  return parts == 1 || (tile.columns * lanes <=
                            std::min(region.extents[0].value_or(UINT32_MAX), geometry.widestTile) &&
                        tile.rows <= region.extents[1].value_or(usesRows ? UINT32_MAX : 1) &&
                        parts * lanes <= kMostChunkItems && parts <= 16 &&
                        parts * region.function->getInstructionCount() <= kMostInstructions);
}

/// The share of a loop that whole tiles cover, if `lost` of them are declined.
double coverage(const std::optional<uint32_t> &extent, unsigned step, unsigned lost) {
  if (!extent)
    return 1;
  return std::max(0.0, 1 - static_cast<double>(*extent % step + lost * step) / *extent);
}

} // namespace

TileChoice chooseTile(const Region &region, const TileCost &cost, const Geometry &geometry,
                      uint32_t plan) {
  const unsigned lanes = geometry.lanes;
  std::vector<std::pair<double, uint32_t>> ranking;
  for (uint32_t candidate = kFirstTilePlan; candidate < kPlanCount; ++candidate) {
    const Tile tile = tileOf(candidate);
    if (!fits(tile, region, geometry))
      continue;
    const unsigned edges = !geometry.isWhole(0) && cost.mayDecline();
    const double covered = coverage(region.extents[0], tile.columns * lanes, edges) *
                           coverage(region.extents[1], tile.rows, 0);
    const double cycles = covered * cost.cyclesPerVector(tile) +
                          (1 - covered) * kCarefulHandicap * cost.cyclesPerVector({});
    ranking.emplace_back(cycles * std::pow(kColumnHandicap, Log2_32(tile.columns)) *
                             std::pow(kRowHandicap, Log2_32(tile.rows)),
                         candidate);
  }
  sort(ranking);

  const auto [least, favourite] = ranking[0];
  TileChoice choice{.tile = tileOf(plan >= kFirstTilePlan ? plan : favourite),
                    .cycles = least,
                    .favourite = favourite};
  for (Tile &tile = choice.tile; !fits(tile, region, geometry);) {
    const bool areRowsToBlame = tile.rows > 1 && fits({tile.columns, 1}, region, geometry);
    (areRowsToBlame ? tile.rows : tile.columns) /= 2;
  }
  const auto partsOf = [](const Tile &tile) -> double { return tile.columns * tile.rows; };
  for (const auto &[cycles, candidate] : drop_begin(ranking))
    if (cycles < kRivalMargin * least && choice.rivals.size() < kMostRivals)
      choice.rivals.push_back(
          {candidate,
           least / cycles * std::min(1.0, partsOf(choice.tile) / partsOf(tileOf(candidate)))});
  return choice;
}

} // namespace lanewise::cpu
