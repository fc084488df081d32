#pragma once

#include "compiler/simd/emitter.h"

namespace lanewise::simd {

/// Loads from a table so small that it fits in four registers, by permuting those. Returns
/// null for any other load, and for a target without such a permutation.
llvm::Value *lookUpInRegisters(Emitter &emitter, llvm::LoadInst &load, unsigned part);

} // namespace lanewise::simd
