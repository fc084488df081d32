#pragma once

#include "compiler/cpu/item/item_function.h"

namespace lanewise::cpu {

/// Fills in what decides how much work a launch is: whatever steers a loop, or a branch around much
/// code. The runtime trusts a launch to be as short as the last one only if that is unchanged.
void findWorkSource(const ItemFunction &item, VariantInfo &info);

} // namespace lanewise::cpu
