// Interchanges a kernel's first loop with the loops over work-items and groups.
//
// A work-item of `for (i = id; i < n; i += size) sum += in[i];` leaps through memory. In a round,
// many work-items each run one iteration, so together they walk it in order. Values such as `sum`
// wait in arrays, which round 0 only fills.
//
//     do   round r: iteration r - 1 of each work-item   while (all have an iteration r + 1)
//     the kernel as usual, but with its loop starting at iteration r
#pragma once

#include "compiler/cpu/regions/regions.h"

namespace lanewise::cpu {

/// The state of a round: each field is set if any work-item does so after its next iteration.
struct RoundReport {
  uint64_t goesOn;
  uint64_t leaves;
};

/// At most this many work-items take their rounds together, unless one group has more: enough for
/// whole pages, and few enough that the next rounds' data fits in the cache.
inline constexpr uint64_t kItemsPerRound = 8192;

/// Returns the region of one round, and makes the item function resume after the last. Empty unless
/// the loop leaps, and counts its iterations, and what comes before it can be repeated.
std::optional<Region> splitOffRounds(ItemFunction &item, const KernelManifest &manifest,
                                     const VariantKey &key);

} // namespace lanewise::cpu
