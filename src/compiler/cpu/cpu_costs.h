// Describes a CPU to the cost model and to the vectoriser.
#pragma once

#include "compiler/cpu/cost_tables.h"
#include "compiler/simd/chunk.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise::cpu {

bool hasFeature(const llvm::TargetMachine &machine, llvm::StringRef feature);

const CpuCosts &costsOf(const llvm::TargetMachine &machine);

/// One whole vector, whose arguments are still to be described.
simd::Chunk chunkFor(const llvm::TargetMachine &machine, unsigned lanes, bool smallObjects);

} // namespace lanewise::cpu
