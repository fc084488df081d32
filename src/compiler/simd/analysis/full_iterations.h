// Lets a loop such as `for (i = id; i < n; i += step)` run without masks for as long as it can.
//
//     do body while (c)     =>     do body while (all lanes have c)
//                                  if (c) do body while (c)
#pragma once

#include "compiler/simd/analysis/shape_analysis.h"

namespace lanewise::simd {

/// Splits the small innermost loops that diverge only on a bound for a linear counter. Returns
/// whether there were any, in which case `shapes` is out of date.
bool splitOffFullIterations(llvm::Function &function, const ShapeAnalysis &shapes);

/// The test that ends the first loop. It is uniform, and may be false when all lanes could go on.
bool isBoundVote(const llvm::Value &value);

} // namespace lanewise::simd
