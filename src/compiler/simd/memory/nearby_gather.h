// Indices that are computed from the ids, as in x / 2 or a resampling filter, often lie close
// together without being linear. Two vector loads and a permutation then replace a gather.
#pragma once

#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/emit/indexed_address.h"

namespace lanewise::simd {

/// Loads everything from the first lane's element to the last lane's, and picks from that.
class NearbyGather {
public:
  /// False if the target has no such permutation, or the indices come from memory.
  static bool mayApply(const AccessGroup &group, const ShapeAnalysis &shapes);

  NearbyGather(Emitter &emitter, llvm::LoadInst &access, unsigned part);

  /// Whether all lanes are on, and their elements lie in one window.
  llvm::Value *applies(llvm::Value *mask) const;
  llvm::Value *load() const;

private:
  Emitter *emitter_;
  llvm::LoadInst *access_;
  unsigned elementBytes_;
  llvm::Value *start_;
  /// In bytes from the first lane's element.
  llvm::Value *offsets_;
  /// The last lane's offset, in every lane.
  llvm::Value *lastOffset_;
};

} // namespace lanewise::simd
