// Estimates the cycles that a region takes for each vector of work-items, for a given tile.
#pragma once

#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/cpu/item/geometry.h"

#include <vector>

namespace lanewise::cpu {

class TileCost {
public:
  /// `shapes` is for a chunk with several columns and rows, and so shows what parts share.
  TileCost(const simd::ShapeAnalysis &shapes, unsigned vectorRegisters,
           HotLoops hot = HotLoops::Deepest);

  double cyclesPerVector(const Tile &tile) const;
  /// Loads and stores beyond one for each group of accesses. They take long to compile.
  double extraPieces() const { return extraPieces_; }
  bool loopsOverGathers() const { return loopsOverGathers_; }
  /// Whether tiles at the edges of the range are likely to be declined.
  bool mayDecline() const { return mayDecline_; }

private:
  /// An amount for each set of axes along which parts differ.
  using ByAxes = std::array<double, 4>;

  struct Body {
    double repeats = 1;
    double instructions = 0;
    ByAxes cycles{};
    /// Cycles spent on fetching a new cache line, which neighbouring columns share.
    ByAxes lineCycles{};
    /// Vector registers in use where most are.
    ByAxes registers{};
    Chains chains;
    bool diverges = false;
  };

  Body measure(const simd::ShapeAnalysis &shapes, const LoopBodyCode &source);

  unsigned vectorRegisters_;
  bool mayDecline_;
  double extraPieces_ = 0;
  bool loopsOverGathers_ = false;
  std::vector<Body> bodies_;
};

} // namespace lanewise::cpu
