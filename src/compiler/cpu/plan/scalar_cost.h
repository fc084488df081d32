#pragma once

#include "compiler/cpu/common/loop_bodies.h"
#include "compiler/target/costs.h"

namespace lanewise::cpu {

/// Estimates the cycles that a region takes for one work-item that runs alone, with those of its
/// loops on vectors that allow it. Comparable with TileCost.
double scalarCyclesOf(const simd::ShapeAnalysis &shapes, const CpuCosts &costs, HotLoops hot);

} // namespace lanewise::cpu
