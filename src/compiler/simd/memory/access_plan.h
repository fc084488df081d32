// The one place that decides how a group of accesses is widened. The emitter, the cost model and
// the remarks all follow it.
#pragma once

#include "compiler/simd/analysis/access_groups.h"

namespace lanewise::simd {

enum class AccessKind : uint8_t {
  /// One scalar access for all lanes.
  Uniform,
  /// Whole vectors and shuffles.
  Dense,
  /// A short vector for each lane, which serves all rows of a tile.
  Transposed,
  /// Permutations of a table that is held in registers.
  Table,
  /// Two vectors and a permutation, wherever a test finds the lanes close together.
  Nearby,
  /// A short vector for each lane, and a transpose.
  Records,
  /// Or a scatter.
  Gather,
};

struct AccessPlan {
  AccessKind kind;
  /// For the whole group, in one part.
  double cycles;
  double latency;
  /// Spent once for all rows of a tile.
  double cyclesPerColumn = 0;
  /// The loads or stores that the group becomes.
  double pieces = 1;

  /// Each lane makes an access of its own, as scalar code would.
  bool isLaneByLane() const { return kind == AccessKind::Records || kind == AccessKind::Gather; }
};

/// Which lanes are known to be on.
enum class Fullness : uint8_t { Masked, WholePart, WholeChunk };

AccessPlan planAccess(const AccessGroup &group, const ShapeAnalysis &shapes, Fullness fullness);

} // namespace lanewise::simd
