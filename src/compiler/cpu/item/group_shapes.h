// Describes an item function's inputs to the vectoriser.
#pragma once

#include "compiler/cpu/item/item_function.h"
#include "compiler/simd/analysis/shape_analysis.h"

namespace lanewise::cpu {

/// Finds what is the same in all work-items of a group.
simd::ShapeAnalysis analyseGroup(const ItemFunction &item);

/// Gives a chunk the tile's parts and the shapes of a region's parameters, with lanes and columns
/// along the first work-item loop and rows along the second. In shifted rows, a tile may start
/// anywhere.
simd::Chunk withTile(simd::Chunk chunk, const Tile &tile, const llvm::Function &region,
                     const Geometry &geometry, bool rowsAreShifted);

} // namespace lanewise::cpu
