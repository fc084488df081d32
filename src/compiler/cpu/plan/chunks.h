#pragma once

#include "compiler/target/cpu_target.h"

namespace lanewise::cpu {

/// One whole vector, whose arguments are still to be described.
simd::Chunk chunkFor(const CpuTarget &target, unsigned lanes, bool smallObjects);

} // namespace lanewise::cpu
