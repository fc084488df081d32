#pragma once

#include "compiler/cpu/item/unrolling.h"
#include "compiler/simd/analysis/shape_analysis.h"

namespace lanewise::cpu {

/// The uniform loops in which each work-item walks along a row of its own, and that are worth
/// unrolling. A gather in each iteration then becomes one vector load for each lane and a
/// transpose, and a cache line is used up before other rows push it out.
llvm::SmallVector<Unrolling> findTransposableLoops(const simd::ShapeAnalysis &shapes);

} // namespace lanewise::cpu
