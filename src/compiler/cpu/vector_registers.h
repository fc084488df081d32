#pragma once

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise::cpu {

struct VectorRegisters {
  unsigned count;
  unsigned bits;
};

inline VectorRegisters vectorRegistersOf(const llvm::TargetMachine &machine) {
  const llvm::MCSubtargetInfo &cpu = *machine.getMCSubtargetInfo();
  if (cpu.checkFeatures("+avx512f"))
    return {32, 512};
  return {16, cpu.checkFeatures("+avx") ? 256U : 128U};
}

} // namespace lanewise::cpu
