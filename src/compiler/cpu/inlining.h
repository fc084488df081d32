#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise::cpu {

/// Inlines every function that needs a work-item's context, and every other unless it is a rare
/// path or its copies would make the kernel huge. What stays out of line runs lane by lane.
llvm::Error inlineCalls(llvm::Function &kernel);

} // namespace lanewise::cpu
