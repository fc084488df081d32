#pragma once

#include "compiler/cpu/item_function.h"

namespace lanewise::cpu {

/// Lays the lanes of a fused kernel along the dimension in which it walks memory, as in
/// `a[x * n + y]`, and that has the work-items to fill them.
void chooseLaneDimension(ItemFunction &item, bool smallBuffers);

} // namespace lanewise::cpu
