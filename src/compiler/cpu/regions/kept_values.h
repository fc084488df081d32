// Decides what happens to each value that is live across a barrier.
//
// A cheap function of ids and uniform values is computed again after the barrier, which also keeps
// its linear shape. Any other value is kept: once for the group if it is uniform, and else in an
// array with an element for each slot. Loads are never repeated, as memory may have changed.
#pragma once

#include "compiler/cpu/item/barriers.h"

#include <llvm/Support/KnownBits.h>

namespace lanewise::cpu {

struct KeptValue {
  llvm::Instruction *value;
  bool isUniform;
  /// In the group's state if uniform, and else the array's, in scratch memory.
  uint64_t offset = 0;
  /// Low bits of a uniform integer that are always zero.
  unsigned zeroBits = 0;
};

struct KeptValues {
  /// In the order of the barriers.
  std::vector<std::vector<KeptValue>> atBarrier;
  uint64_t stateBytes = 0;
  /// For all that the analysis can tell, only some work-items may reach a barrier.
  bool barriersMayDiverge = false;
};

/// The first `reservedStateBytes` of the group's state are left to the caller.
KeptValues keepValuesAcross(llvm::ArrayRef<Barrier> barriers, ItemFunction &item,
                            uint64_t reservedStateBytes);

} // namespace lanewise::cpu
