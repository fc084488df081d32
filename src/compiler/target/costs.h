#pragma once

#include "compiler/simd/analysis/access_costs.h"

namespace lanewise {

/// What the cost model knows of a family of CPUs. bench/costs.cpp measures the same operations.
struct CpuCosts {
  unsigned registers;
  simd::AccessCosts access;
};

} // namespace lanewise
