// Takes address arithmetic apart.
#pragma once

#include "compiler/simd/analysis/shape_analysis.h"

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

struct IndexTerm {
  llvm::Value *index;
  uint64_t stride;
};

struct RootedTerms {
  llvm::Value *root;
  llvm::SmallVector<IndexTerm> terms;
  bool staysInBounds = true;
};

/// A uniform pointer and indices from it, if 32 bits are sure to hold those.
std::optional<RootedTerms> splitAtUniformRoot(const ShapeAnalysis &shapes, llvm::Value *pointer);

inline bool isIndexable(const ShapeAnalysis &shapes, llvm::Value *pointer) {
  return splitAtUniformRoot(shapes, pointer).has_value();
}

} // namespace lanewise::simd
