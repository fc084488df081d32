// What the CPU compiler did with a line of a kernel, for `lanewise explain`.
#pragma once

#include <cstdint>
#include <string>

namespace lanewise {

struct Remark {
  enum class Kind : uint8_t {
    /// One access serves all lanes.
    UniformAccess,
    VectorAccess,
    /// Dense accesses and shuffles. `amount` is the stride in bytes, without its sign.
    StridedAccess,
    /// A vector access where a test at run time allows it, and else a gather or scatter.
    GuardedAccess,
    /// For a store, a scatter.
    Gather,
    DivergentBranch,
    DivergentLoop,
    /// Repeated for each lane. `detail` may name the operation.
    LaneByLane,
    /// At a barrier or collective: `amount` values are saved for each work-item.
    KeptAcrossBarrier,
    /// The code from here to the next barrier runs `amount` work-items at a time. `detail` may say
    /// how they are laid on lanes.
    Vectorised,
    /// The code from here to the next barrier runs one work-item at a time. `detail` says why.
    ScalarFallback,
    TableLookup,
    NearbyAccess,
    RecordAccess,
  };

  Kind kind = Kind::Vectorised;
  /// The innermost place that has a line; empty and zero if there is none.
  std::string file;
  uint32_t line = 0;
  bool isStore = false;
  uint64_t amount = 0;
  std::string detail;
};

} // namespace lanewise
