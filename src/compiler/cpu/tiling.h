// How many vectors of work-items run together, along each of the first two work-item loops.
//
// More vectors hide the latency of a chain of dependent operations, and work-items of different
// rows share the loads that do not depend on the row: register tiling, for a matrix product.
#pragma once

#include "compiler/cpu/regions.h"
#include "compiler/simd/chunk.h"

namespace lanewise::cpu {

struct Tile {
  unsigned columns = 1;
  unsigned rows = 1;
};

/// `chunk` has one part. `rank` 0 is the cost model's choice, and later ranks its runners-up.
Tile chooseTile(const Region &region, simd::Chunk chunk, unsigned vectorRegisters, unsigned rank);

} // namespace lanewise::cpu
