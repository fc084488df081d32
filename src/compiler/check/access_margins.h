#pragma once

#include "compiler/check/check_context.h"

namespace lanewise::check {

/// An access of `bytes` at `offset`, which must end within `limit`.
struct AccessExtent {
  llvm::BasicBlock *block;
  llvm::Value *offset;
  llvm::Value *bytes;
  llvm::Value *limit;
};

/// A program that tells the runtime which of these a launch cannot take out of bounds. Splits the
/// kernel's critical edges.
RangeProgram describeMargins(const CheckContext &context, llvm::ArrayRef<AccessExtent> accesses);

} // namespace lanewise::check
