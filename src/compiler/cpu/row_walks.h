#pragma once

#include "compiler/simd/shape_analysis.h"

namespace lanewise::cpu {

/// Whether `access` moves by its own size in each iteration of the loop, while lanes lie far apart:
/// each work-item walks along a row of its own.
bool walksOwnRow(llvm::Instruction &access, const llvm::Loop &loop,
                 const simd::ShapeAnalysis &shapes);

struct RowWalks {
  /// Some loop has such an access, so a work-item alone could put that loop on vectors.
  bool exist = false;
  /// The uniform loops that are worth unrolling by the lane count. A gather in each iteration then
  /// becomes one vector load for each lane and a transpose.
  llvm::SmallVector<llvm::BasicBlock *> transposable;
};

RowWalks findRowWalks(const simd::ShapeAnalysis &shapes);

} // namespace lanewise::cpu
