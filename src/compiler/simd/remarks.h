// What the vectoriser did with an instruction, for `lanewise explain` and for tests.
#pragma once

#include <llvm/IR/DebugLoc.h>

#include <vector>

namespace lanewise::simd {

struct Remark {
  enum class Kind : uint8_t {
    UniformAccess,
    VectorAccess,
    StridedAccess,
    /// A vector access where a test at run time allows it, and else a gather or scatter.
    GuardedAccess,
    Gather,
    Scatter,
    DivergentBranch,
    DivergentLoop,
    LaneByLane,
  };

  Kind kind;
  llvm::DebugLoc location;
  bool isStore = false;
  int64_t strideBytes = 0;
};

using Remarks = std::vector<Remark>;

} // namespace lanewise::simd
