#include "compiler/cpu/cpu_costs.h"

#include "compiler/cpu/lane_calls.h"

#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace lanewise::cpu {

bool hasFeature(const TargetMachine &machine, StringRef feature) {
  return machine.getMCSubtargetInfo()->checkFeatures(("+" + feature).str());
}

const CpuCosts &costsOf(const TargetMachine &machine) {
  return costsFor([&](StringRef feature) { return hasFeature(machine, feature); });
}

simd::Chunk chunkFor(const TargetMachine &machine, unsigned lanes, bool smallObjects) {
  static const LaneCalls calls;
  return {.lanes = lanes,
          .smallObjects = smallObjects,
          .hasGather = hasFeature(machine, "avx512f") || hasFeature(machine, "fast-gather"),
          .hasScatter = hasFeature(machine, "avx512f"),
          .hasPermute = hasFeature(machine, "avx512bw"),
          .convertsLongs = hasFeature(machine, "avx512dq"),
          .costs = costsOf(machine).access,
          .calls = &calls};
}

} // namespace lanewise::cpu
