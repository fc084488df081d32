#pragma once

#include "compiler/cpu/regions/regions.h"

namespace lanewise::cpu {

/// Shortens the work-item loops of a region in which only `if (id < limit)` has any effect, so that
/// a tree reduction costs O(n) and not O(n log n). Returns whether an extent has changed.
bool narrowRegion(Region &region, const Geometry &geometry);

} // namespace lanewise::cpu
