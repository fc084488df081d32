// Describes an item function's inputs to the vectoriser.
#pragma once

#include "compiler/cpu/item_function.h"
#include "compiler/simd/shape_analysis.h"

namespace lanewise::cpu {

/// Finds what is the same in all work-items of a group.
simd::ShapeAnalysis analyseGroup(const ItemFunction &item);

/// The shapes of the parameters of a region, for lanes along the first work-item loop and rows of
/// parts along the second.
std::vector<simd::Shape> inputShapes(const llvm::Function &region, const Geometry &geometry);

} // namespace lanewise::cpu
