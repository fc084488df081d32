#pragma once

#include "compiler/cpu/item/item_function.h"

namespace lanewise::cpu {

/// See VariantInfo::decisiveArguments.
std::vector<uint32_t> findDecisiveArguments(const ItemFunction &item,
                                            const KernelManifest &manifest);

} // namespace lanewise::cpu
