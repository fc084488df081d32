#pragma once

#include "compiler/check/check_context.h"

namespace lanewise::check {

/// Each work-item signs in before each of these barriers, and afterwards looks for the signatures
/// of the next work-item and of the first. If some are missing, one of those present finds that
/// out.
void checkBarriers(CheckContext &context, llvm::ArrayRef<llvm::CallInst *> barriers);

/// Counts, in two i32 variables, the work-group and the sub-group barriers that have been passed.
std::array<llvm::AllocaInst *, 2> countBarriers(CheckContext &context);

} // namespace lanewise::check
