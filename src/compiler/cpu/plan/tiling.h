// How many vectors of work-items run together, along each of the first two work-item loops.
//
// More vectors hide the latency of a chain of dependent operations, and work-items of different
// rows share the loads that do not depend on the row: register tiling, for a matrix product.
#pragma once

#include "compiler/cpu/plan/tile_cost.h"
#include "compiler/cpu/regions/regions.h"

namespace lanewise::cpu {

struct TileRival {
  uint32_t plan;
  /// Up to 1. Less for a tile whose estimate is worse, or that takes longer to build.
  double prospect;
};

struct TileChoice {
  Tile tile;
  /// The estimate for one vector of work-items.
  double cycles = 0;
  /// The other tiles that the estimate is too rough to rule out, as plans, the likeliest first.
  std::vector<TileRival> rivals;
  /// The plan of the tile with the least estimate.
  uint32_t favourite = kFirstTilePlan;
};

/// A plan other than kModelPlan names a tile, which is shrunk to fit.
TileChoice chooseTile(const Region &region, const TileCost &cost, const Geometry &geometry,
                      uint32_t plan);

} // namespace lanewise::cpu
