// Each member of `float4 p[id]` has a vector of its own, which takes shuffles after every load and
// before every store. Where all members go through the same operations, those can work on the
// vectors as they lie in memory instead:
//
//   xyzw xyzw -> xxxx yyyy zzzz wwww -> operations -> xyzw xyzw    becomes    xyzw -> operations
//
// Where the members part later, as in a sum of many vectors that ends in a dot product, only the
// result is shuffled.
#pragma once

#include "compiler/simd/emit/permute.h"

#include <vector>

namespace lanewise::simd {

struct Permutations {
  /// From loaded vectors to members.
  std::vector<Permutation> loads;
  /// From members to memory's order. The outputs are the stores themselves.
  std::vector<Permutation> stores;
};

/// Does so wherever it saves shuffles.
void computeInMemoryOrder(llvm::Function &function, const Permutations &permutations);

} // namespace lanewise::simd
