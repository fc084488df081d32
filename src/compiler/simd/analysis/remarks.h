// What the vectoriser did with an instruction, for `lanewise explain` and for tests.
#pragma once

#include "abi/remark.h"

#include <llvm/IR/DebugLoc.h>

#include <vector>

namespace lanewise::simd {

struct PlacedRemark {
  llvm::DebugLoc location;
  /// Its file and line are not filled in.
  Remark remark;
};

using Remarks = std::vector<PlacedRemark>;

} // namespace lanewise::simd
