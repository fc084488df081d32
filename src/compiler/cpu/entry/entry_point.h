#pragma once

#include "compiler/cpu/plan/region_code.h"

namespace lanewise::cpu {

/// Builds kEntrySymbol: a loop over groups, and in it each region inside its work-item loops.
/// `code` has an entry for each region; its functions are inlined.
llvm::Function *buildEntryPoint(const ItemFunction &item, const KernelManifest &manifest,
                                const RegionGraph &graph, llvm::ArrayRef<RegionCode> code);

} // namespace lanewise::cpu
