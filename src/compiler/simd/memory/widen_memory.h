#pragma once

#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Chooses between a scalar access, whole vectors and a gather or scatter. Unless the address is
/// uniform, no lane need be on.
void widenAccesses(Emitter &emitter, const AccessGroup &group);

} // namespace lanewise::simd
