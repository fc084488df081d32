// Collects what the pipeline did with each line of the source, for `lanewise explain`.
#pragma once

#include "abi/remark.h"
#include "compiler/cpu/plan/region_code.h"

namespace lanewise::cpu {

std::vector<Remark> explain(const RegionGraph &graph, llvm::ArrayRef<RegionCode> code);

} // namespace lanewise::cpu
