// Estimates the cycles that a region takes for each vector of work-items, for a given tile.
#pragma once

#include "compiler/cpu/tiling.h"
#include "compiler/simd/shape_analysis.h"

#include <vector>

namespace lanewise::cpu {

class TileCost {
public:
  /// `shapes` is for a chunk with several columns and rows, and so shows what parts share.
  TileCost(const simd::ShapeAnalysis &shapes, unsigned vectorRegisters);

  double cyclesPerVector(const Tile &tile) const;
  /// Whether much of the time goes into gathers and lane-by-lane work, which scalar code may beat.
  bool isMostlyScalarWork() const;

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
    bool diverges = false;
  };

  Body measure(const llvm::Loop *loop, llvm::ArrayRef<const llvm::Instruction *> code) const;
  void countRegisters(llvm::ArrayRef<const llvm::Instruction *> code, const llvm::Loop *loop,
                      Body &body) const;

  const simd::ShapeAnalysis &shapes_;
  unsigned vectorRegisters_;
  std::vector<Body> bodies_;
};

} // namespace lanewise::cpu
