#pragma once

#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Whether the group is one load from a table that fits in four registers, which the target can
/// permute.
bool isTableLookup(const AccessGroup &group, const ShapeAnalysis &shapes);

/// Returns null in the rare case that the index does not count whole elements.
llvm::Value *lookUpInRegisters(Emitter &emitter, llvm::LoadInst &load, unsigned part);

} // namespace lanewise::simd
