// Keeps index arithmetic from being live across barriers, where it would lose its shape.
#pragma once

#include "compiler/cpu/item/barriers.h"
#include "compiler/simd/analysis/shape_analysis.h"

namespace lanewise::cpu {

/// The block in which a use needs its value: for a phi, the predecessor.
llvm::BasicBlock *blockOf(const llvm::Use &use);

/// In loops with barriers, rewrites a counter or pointer that starts differently in each work-item
/// but takes uniform steps as its start plus a uniform counter.
void splitCounters(llvm::Function &function, llvm::ArrayRef<Barrier> barriers,
                   const simd::ShapeAnalysis &group);

/// Gives each block that uses one of `values` its own copy, where that is a short calculation from
/// parameters and uniform values.
void recomputeAtUses(llvm::ArrayRef<llvm::Instruction *> values, const simd::ShapeAnalysis &group);

} // namespace lanewise::cpu
