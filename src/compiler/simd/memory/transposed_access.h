// Loads and stores whose lanes lie far apart, but whose rows of parts lie side by side, as in a
// transpose. Each lane moves one short vector for all rows, and shuffles do the rest.
#pragma once

#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Whether each row of parts accesses the elements that follow those of the row before.
bool isTransposed(const AccessGroup &group, const ShapeAnalysis &shapes);

/// Widens such a group for all parts, which must have all lanes on.
void widenTransposed(Emitter &emitter, const AccessGroup &group);

} // namespace lanewise::simd
