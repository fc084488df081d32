#pragma once

#include "compiler/cpu/cpu_costs.h"
#include "compiler/cpu/loop_bodies.h"

namespace lanewise::cpu {

/// Estimates the cycles that a region takes for one work-item that runs alone, with those of its
/// loops on vectors that allow it. Comparable with TileCost.
double scalarCyclesOf(const simd::ShapeAnalysis &shapes, const CpuCosts &costs, HotLoops hot);

} // namespace lanewise::cpu
