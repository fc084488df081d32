// Cuts an item function at its barriers.
//
// A region is a copy of everything that a work-item can run from the entry, or from one barrier,
// until it reaches a barrier or returns. All work-items finish a region before any starts the next.
//
//     A                          region 0:  A, B, then region 1
//     loop { B; barrier; C }     region 1:  C, then B and region 1 again, or D and the end
//     D
#pragma once

#include "compiler/cpu/item/barriers.h"

namespace lanewise::cpu {

/// What regions tell the loops around them, at the start of the group's state.
struct RegionReport {
  /// The next region's number, or 0 at the end.
  uint64_t next;
  /// No work-item from this position on in the row has anything to do.
  uint64_t rowLimit;
};

struct Region {
  /// Has the item function's parameters.
  llvm::Function *function;
  /// What the group does before the region.
  std::optional<GroupStep> step;
  /// The values that RegionReport::next can take.
  llvm::SmallVector<unsigned, 2> successors;
  /// Narrower than the group's where the work-items beyond have nothing to do.
  std::array<std::optional<uint32_t>, 3> extents;
  bool reportsRowLimit = false;
  /// The kernel's first line, or the barrier's.
  llvm::DebugLoc start;
  /// How many values each work-item brings across that barrier.
  unsigned keptPerItem = 0;
};

struct RegionGraph {
  /// The first starts the kernel.
  std::vector<Region> regions;
  uint64_t stateBytes;
  /// Work-items that return report nothing, because others may yet reach a barrier.
  bool nextMayStayUnset = false;
  /// The last region is no part of the graph, but the round of rounds.h.
  bool runsInRounds = false;
};

/// For a function that runs from the kernel's start to its end.
Region regionOf(llvm::Function &function, const ItemFunction &item);

RegionGraph cutIntoRegions(ItemFunction &item, llvm::ArrayRef<Barrier> barriers);

/// Stores to the group's state. All work-items that do so store the same value.
void emitStateStore(llvm::IRBuilderBase &builder, llvm::Value *value, uint64_t offset);

} // namespace lanewise::cpu
