// Estimates the cycles that a region takes for each vector of work-items, for a given tile.
#pragma once

#include "compiler/cpu/geometry.h"
#include "compiler/simd/shape_analysis.h"

#include <vector>

namespace lanewise::cpu {

class TileCost {
public:
  /// `shapes` is for a chunk with several columns and rows, and so shows what parts share.
  TileCost(const simd::ShapeAnalysis &shapes, unsigned vectorRegisters);

  double cyclesPerVector(const Tile &tile) const;
  /// Whether tiles at the edges of the range are likely to be declined.
  bool mayDecline() const { return mayDecline_; }
  /// Whether much of the time goes into gathers and lane-by-lane work, which scalar code may beat.
  bool isMostlyScalarWork() const;
  /// Whether it is sure to, for rows of this many work-items.
  bool favoursScalar(std::optional<uint32_t> rowItems) const;

private:
  /// An amount for each set of axes along which parts differ.
  using ByAxes = std::array<double, 4>;

  /// The code of one loop without its inner loops, or the code outside all loops.
  struct Body {
    double repeats = 1;
    double instructions = 0;
    ByAxes cycles{};
    /// Cycles spent on fetching a new cache line, which neighbouring columns share.
    ByAxes lineCycles{};
    double scalarCycles = 0;
    /// Vector registers in use where most are.
    ByAxes registers{};
    double longestChain = 0;
    /// The longest chain from one iteration to the next.
    double carriedChain = 0;
    /// What one work-item takes on its own.
    double itemCycles = 0;
    bool diverges = false;
    /// Each work-item walks its own row for as long as that is, as in a sparse matrix.
    bool walksRaggedRows = false;
  };

  static Body measure(const simd::ShapeAnalysis &shapes, const llvm::Loop *loop,
                      llvm::ArrayRef<llvm::Instruction *> code);

  unsigned lanes_;
  unsigned vectorRegisters_;
  bool mayDecline_;
  std::vector<Body> bodies_;
};

} // namespace lanewise::cpu
