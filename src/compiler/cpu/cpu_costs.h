// What the cost model knows of each family of CPUs.
#pragma once

#include "compiler/simd/chunk.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise::cpu {

struct VectorRegisters {
  unsigned count;
  unsigned bits;
};

struct CpuCosts {
  VectorRegisters registers;
  simd::AccessCosts access;
};

const CpuCosts &costsOf(const llvm::TargetMachine &machine);

} // namespace lanewise::cpu
