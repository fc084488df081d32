// Hints for launches whose data does not fit in the caches: prefetches ahead of each stream, and
// stores that write whole lines without first reading them.
#pragma once

#include "compiler/cpu/item/barriers.h"
#include "compiler/cpu/plan/rivals.h"
#include "compiler/simd/analysis/shape_analysis.h"

namespace lanewise::cpu {

/// Marks the loads that fetch a tile in each iteration of a loop with barriers. Once the function
/// is cut into regions, that loop is gone.
void markStreamsAcrossBarriers(llvm::Function &item, llvm::ArrayRef<Barrier> barriers,
                               const VariantKey &key);

/// Marks the accesses of a region before it is widened. If a store would gain from rows that start
/// on a cache line, returns a function of the region's parameters that gives its address.
llvm::Function *markStreams(llvm::Function &region, const simd::ShapeAnalysis &shapes,
                            const ItemFunction &item, const KernelManifest &manifest,
                            const VariantKey &key);

/// Acts on the marks that the entry point's vector accesses have inherited, and says which hints
/// the code now has.
StreamHints lowerStreams(llvm::Function &entry, const VariantKey &key, const CpuTarget &target);

} // namespace lanewise::cpu
