#pragma once

#include "compiler/cpu/item_function.h"

namespace lanewise::cpu {

/// Lays the lanes of a fused kernel along dimension 1 if that is the one along which it walks
/// memory, as in `a[x * n + y]`.
void chooseLaneDimension(ItemFunction &item, bool smallBuffers);

} // namespace lanewise::cpu
