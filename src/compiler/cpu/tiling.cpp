#include "compiler/cpu/tiling.h"

using namespace llvm;

namespace lanewise::cpu {

Tile chooseTile(const Region &region, simd::Chunk chunk, unsigned, unsigned rank) {
  Tile tile{1U << rank % 4, 1U << rank / 4 % 4};
  while (tile.columns > 1 && tile.columns * chunk.lanes > region.extents[0].value_or(256))
    tile.columns /= 2;
  while (tile.rows > 1 &&
         (tile.rows > region.extents[1].value_or(256) || tile.rows * tile.columns > 16))
    tile.rows /= 2;
  return tile;
}

} // namespace lanewise::cpu
