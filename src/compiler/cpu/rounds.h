// Interchanges a kernel's one loop with the loops over work-items and groups.
//
// A work-item of `for (i = id; i < n; i += size) out[i] = f(in[i]);` leaps through memory. In a
// round, many work-items each run one iteration, so together they walk it in order:
//
//     do   region 0: iteration `round` of each work-item   while (all that ran go on)
//     if (any goes on)   region 1: the iterations after that round
#pragma once

#include "compiler/cpu/regions.h"

namespace lanewise::cpu {

/// The state of a round: each field is set if any work-item does so.
struct RoundReport {
  uint64_t goesOn;
  uint64_t leaves;
};

/// About this many work-items take their rounds together: enough for whole pages, and few enough
/// that the next rounds' data fits in the cache.
inline constexpr uint64_t kItemsPerRound = 8192;

/// Empty unless the work-items carry nothing but counters from one iteration to the next, and have
/// no effect outside the loop. They must not cooperate.
std::optional<RegionGraph> cutIntoRounds(const ItemFunction &item, const KernelManifest &manifest,
                                         const VariantKey &key);

} // namespace lanewise::cpu
