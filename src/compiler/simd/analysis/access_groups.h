// Finds loads or stores whose lanes interleave, such as those of the members of `float4 p[id]`.
// Each alone is strided; together they cover memory densely.
#pragma once

#include "compiler/simd/analysis/shape_analysis.h"

namespace lanewise::simd {

struct GroupedAccess {
  llvm::Instruction *access;
  /// Bytes from the address of the group's leader.
  int64_t displacement;
};

/// Accesses of one size in one block. All take place where the leader stands, which is the first
/// of the loads or the last of the stores.
struct AccessGroup {
  llvm::Instruction *leader = nullptr;
  llvm::SmallVector<GroupedAccess, 4> members;

  /// What holds of all members, without their types.
  llvm::AAMDNodes aliasing() const;
};

/// Whether the instruction is a load or a store that has a vector form.
bool isPlainAccess(const llvm::Instruction &instruction);

/// Every plain access of the block is in exactly one group.
std::vector<AccessGroup> groupAccesses(llvm::BasicBlock &block, const ShapeAnalysis &shapes);

} // namespace lanewise::simd
