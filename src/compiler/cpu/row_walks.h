#pragma once

#include "compiler/simd/shape_analysis.h"

namespace lanewise::cpu {

/// The uniform loops in which each work-item walks along a row of its own, and that are worth
/// unrolling by the lane count. A gather in each iteration then becomes one vector load for each
/// lane and a transpose.
llvm::SmallVector<llvm::BasicBlock *> findTransposableLoops(const simd::ShapeAnalysis &shapes);

} // namespace lanewise::cpu
