#pragma once

#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Emits every block along the linearised routes, starting with the lanes in `emitter.mask`, of
/// which at least one must be on.
void widenBody(Emitter &emitter);

} // namespace lanewise::simd
