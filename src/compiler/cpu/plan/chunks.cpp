#include "compiler/cpu/plan/chunks.h"

#include "compiler/cpu/plan/lane_calls.h"

#include <map>

namespace lanewise::cpu {

simd::Chunk chunkFor(const CpuTarget &target, unsigned lanes, bool smallObjects) {
  static std::map<const CpuTarget *, LaneCalls> calls;
  return {.lanes = lanes,
          .smallObjects = smallObjects,
          .abilities = target.abilities(),
          .instructions = &target,
          .costs = target.costs().access,
          .calls = &calls.try_emplace(&target, target).first->second};
}

} // namespace lanewise::cpu
