#pragma once

#include "compiler/cpu/item_function.h"

namespace lanewise::cpu {

/// The integer arguments that set a trip count, a stride or a divisor.
std::vector<uint32_t> findDecisiveArguments(const ItemFunction &item);

} // namespace lanewise::cpu
