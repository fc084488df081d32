// Lays the lanes along the dimension in which a kernel walks memory, as in `a[x * n + y]`, and that
// has the work-items to fill them.
#pragma once

#include "compiler/cpu/item/item_function.h"

#include "compiler/target/cpu_target.h"

namespace lanewise::cpu {

/// For a kernel that observes its groups. The dimension decides the traversal, so this tries each
/// on a copy, before there is an item function.
unsigned chooseLocalDimension(llvm::Function &kernel, const KernelManifest &manifest,
                              const VariantKey &key, Needs needs, const CpuTarget &target);

/// For a fused kernel, whose loops can change places at any time.
void chooseGlobalDimension(ItemFunction &item, bool smallBuffers, const CpuTarget &target);

} // namespace lanewise::cpu
