// Takes address arithmetic apart.
#pragma once

#include "compiler/simd/emitter.h"

#include <map>

namespace lanewise::simd {

/// An address as a sum, in the instances that use it. Two with equal terms are a constant apart.
struct AddressSum {
  const llvm::Value *root = nullptr;
  /// A value, and whether it is extended with its sign, times a factor.
  std::map<std::pair<const llvm::Value *, bool>, int64_t> terms;
  int64_t constant = 0;

  bool hasSameTerms(const AddressSum &other) const {
    return root == other.root && terms == other.terms;
  }
};

AddressSum decomposeAddress(llvm::Value *pointer, bool smallObjects);

/// How many bytes the address moves in each iteration, if that is a constant.
std::optional<int64_t> stepPerIteration(const AddressSum &address, const llvm::Loop &loop,
                                        bool smallObjects);

/// One scalar base and 32-bit indices, which is what a hardware gather of 16 lanes takes.
struct IndexedAddress {
  llvm::Value *base;
  llvm::Value *indices;
  unsigned scale;

  /// For one index or for a vector of them.
  llvm::Value *at(llvm::IRBuilderBase &builder, llvm::Value *index) const;
};

/// Whether indexedAddress() has an answer.
bool isIndexable(const ShapeAnalysis &shapes, llvm::Value *pointer);

std::optional<IndexedAddress> indexedAddress(Emitter &emitter, llvm::Value *pointer, unsigned part);

} // namespace lanewise::simd
