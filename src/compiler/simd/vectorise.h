// The SPMD vectoriser: makes a function that runs many instances of another at once.
#pragma once

#include "compiler/simd/analysis/remarks.h"
#include "compiler/simd/analysis/shape_analysis.h"

namespace lanewise::simd {

/// `scalar` returns nothing, has no alloca, and is in the form that normaliseControlFlow gives.
/// `shapes` is its analysis. Instances must not race, and may run in any interleaving.
///
/// The result takes the base of each argument once for each part, parts of one argument together,
/// and then how many of the first lanes are on, which only a partial chunk reads. It returns false
/// if it has declined to run.
llvm::Function *vectorise(llvm::Function &scalar, const ShapeAnalysis &shapes,
                          Remarks *remarks = nullptr);

/// The same for a function that others call, which may return a value. The chunk has one part.
///
/// The result takes the base of each linear argument, the vector of each other, and a mask with
/// some lane on. It returns a vector.
llvm::Function *vectoriseCallee(llvm::Function &scalar, const ShapeAnalysis &shapes,
                                Remarks *remarks);

} // namespace lanewise::simd
