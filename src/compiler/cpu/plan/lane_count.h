#pragma once

#include "compiler/cpu/item/item_function.h"

#include "compiler/target/cpu_target.h"

namespace lanewise::cpu {

/// Gives a kernel that mostly computes on 64-bit values only as many lanes as one register holds of
/// those, since a vector of two registers doubles its code and its spills. Quick code, which has no
/// tiles, keeps its lanes where they hide latency.
void fitLanesToValues(ItemFunction &item, const VariantKey &key, const CpuTarget &target);

} // namespace lanewise::cpu
