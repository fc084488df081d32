// The costs of each family of x86 CPUs.
#pragma once

#include "compiler/target/costs.h"

namespace lanewise {

inline constexpr CpuCosts kIntelAvx512{32, {.gather = 0.95, .scatter = 1.4}};
inline constexpr CpuCosts kAmdAvx512{32, {.gather = 1.3, .scatter = 2.2}};
inline constexpr CpuCosts kIntelAvx2{
    16, {.registerBits = 256, .maskedStore = 1.5, .permute = 2, .gather = 1, .scatter = 2}};
/// Its gather is microcoded, so loads and inserts stand in. So is its masked store, which takes
/// three times this figure, but is avoided wherever all lanes turn out to be on.
inline constexpr CpuCosts kAmdAvx2{
    16, {.registerBits = 256, .maskedStore = 6, .permute = 2, .gather = 1.4, .scatter = 2}};
/// Before Zen 2, the masked load is microcoded too.
inline constexpr CpuCosts kEarlyAmdAvx2{16,
                                        {.registerBits = 256,
                                         .maskedLoad = 10,
                                         .maskedStore = 6,
                                         .permute = 2,
                                         .gather = 1.4,
                                         .scatter = 2}};
inline constexpr CpuCosts kAvx{
    16, {.registerBits = 256, .maskedStore = 2, .permute = 3, .gather = 1.6, .scatter = 2}};
inline constexpr CpuCosts kSse{
    16, {.registerBits = 128, .maskedStore = 6, .permute = 1.5, .gather = 1.6, .scatter = 2}};

/// `has` answers for a feature as LLVM names it.
const CpuCosts &x86CostsFor(auto has) {
  const bool isAmd = has("sse4a");
  if (has("avx512f"))
    return isAmd ? kAmdAvx512 : kIntelAvx512;
  if (has("avx2") && isAmd)
    return has("clwb") ? kAmdAvx2 : kEarlyAmdAvx2;
  if (has("avx2"))
    return kIntelAvx2;
  return has("avx") ? kAvx : kSse;
}

} // namespace lanewise
