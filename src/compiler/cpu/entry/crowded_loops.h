#pragma once

#include "compiler/target/costs.h"

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Runs a loop that only reads, and carries more vectors than there are registers, several times
/// over, each time for a share of its results. A register-blocked matrix product is the usual case.
void splitCrowdedLoops(llvm::Function &function, const CpuCosts &costs);

} // namespace lanewise::cpu
