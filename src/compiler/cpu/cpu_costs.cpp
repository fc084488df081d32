#include "compiler/cpu/cpu_costs.h"

#include <llvm/MC/MCSubtargetInfo.h>

namespace lanewise::cpu {
namespace {

constexpr CpuCosts kIntelAvx512{{32, 512}, {.gather = 0.95, .scatter = 1.4}};
constexpr CpuCosts kAmdAvx512{{32, 512}, {.gather = 1.3, .scatter = 2.2}};
constexpr CpuCosts kIntelAvx2{{16, 256}, {.maskedStore = 1.5, .gather = 1, .scatter = 2}};
/// Its masked store is microcoded, and so is its gather, for which loads and inserts stand in.
constexpr CpuCosts kAmdAvx2{{16, 256}, {.maskedStore = 6, .gather = 1.4, .scatter = 2}};
constexpr CpuCosts kAvx{{16, 256}, {.maskedStore = 2, .gather = 1.6, .scatter = 2}};
constexpr CpuCosts kSse{{16, 128}, {.maskedStore = 6, .gather = 1.6, .scatter = 2}};

} // namespace

const CpuCosts &costsOf(const llvm::TargetMachine &machine) {
  const llvm::MCSubtargetInfo &cpu = *machine.getMCSubtargetInfo();
  const bool isAmd = cpu.checkFeatures("+sse4a");
  if (cpu.checkFeatures("+avx512f"))
    return isAmd ? kAmdAvx512 : kIntelAvx512;
  if (cpu.checkFeatures("+avx2"))
    return isAmd ? kAmdAvx2 : kIntelAvx2;
  return cpu.checkFeatures("+avx") ? kAvx : kSse;
}

} // namespace lanewise::cpu
