// A bundle has one value for each member of a short vector, such as the x, y, z and w of a float4.
#pragma once

#include <llvm/IR/Dominators.h>

#include <vector>

namespace lanewise::simd {

using Bundle = llvm::SmallVector<llvm::Value *, 4>;

/// Whether the members are distinct instances of one operation that works on each lane by itself.
bool isOneOperation(const Bundle &bundle);

/// For each operation, its operand that corresponds to `model`.
Bundle operandsLike(const Bundle &operations, const llvm::Use &model);

llvm::Instruction *lastOf(const Bundle &operations);

/// Where the value of a use must be ready.
llvm::Instruction *placeOf(const llvm::Use &use);

/// Operations whose results are then treated differently, as the terms of a dot product are.
struct Parting {
  Bundle members;
  std::vector<llvm::Use *> uses;
  /// After all members, and before all of those uses.
  llvm::Instruction *place = nullptr;
};

/// Follows the members of `starts` for as long as they all go through the same operations.
std::vector<Parting> findPartings(std::vector<Bundle> starts,
                                  const llvm::DominatorTree &dominators);

} // namespace lanewise::simd
