#pragma once

namespace lanewise::simd {

/// Reciprocal throughputs, in cycles, for one register of 32-bit elements.
struct AccessCosts {
  unsigned registerBits = 512;
  double load = 0.5;
  double store = 1;
  /// Under a mask that is not constant.
  double maskedLoad = 0.5;
  double maskedStore = 1;
  /// One step of interleaving two registers.
  double shuffle = 0.4;
  /// Any choice of elements from two registers.
  double permute = 1;
  /// For each lane. Where the target lacks the instruction, that of what stands in for it.
  double gather = 1;
  double scatter = 1.2;
};

} // namespace lanewise::simd
