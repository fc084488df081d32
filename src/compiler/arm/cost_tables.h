// The costs of AArch64 CPUs, from LLVM's models of Neoverse and A64FX. None has been measured.
#pragma once

#include "compiler/target/costs.h"

namespace lanewise {

/// A masked store is a test for all lanes, and otherwise a store for each.
inline constexpr CpuCosts kNeon{32,
                                {.registerBits = 128,
                                 .load = 0.4,
                                 .store = 0.5,
                                 .maskedStore = 4,
                                 .permute = 0.7,
                                 .gather = 1.5,
                                 .scatter = 1.7}};
inline constexpr CpuCosts kSve128{32,
                                  {.registerBits = 128,
                                   .load = 0.4,
                                   .store = 0.5,
                                   .maskedStore = 1,
                                   .permute = 0.7,
                                   .gather = 1.5,
                                   .scatter = 1.7}};
inline constexpr CpuCosts kSve256{
    32, {.registerBits = 256, .shuffle = 0.5, .permute = 1.5, .gather = 0.75, .scatter = 1.2}};
inline constexpr CpuCosts kSve512{
    32, {.registerBits = 512, .shuffle = 1, .permute = 3, .gather = 0.75, .scatter = 2}};

inline const CpuCosts &armCostsFor(unsigned sveBits) {
  if (sveBits <= 128)
    return sveBits == 0 ? kNeon : kSve128;
  return sveBits == 256 ? kSve256 : kSve512;
}

} // namespace lanewise
