#pragma once

#include "compiler/simd/analysis/addresses.h"
#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// One scalar base and 32-bit indices, which is what a hardware gather of 16 lanes takes.
struct IndexedAddress {
  llvm::Value *base;
  llvm::Value *indices;
  unsigned scale;

  /// For one index or for a vector of them.
  llvm::Value *at(llvm::IRBuilderBase &builder, llvm::Value *index) const;
};

/// Empty unless isIndexable().
std::optional<IndexedAddress> indexedAddress(Emitter &emitter, llvm::Value *pointer, unsigned part);

} // namespace lanewise::simd
