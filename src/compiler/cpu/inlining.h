#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise::cpu {

/// Inlines every function that works with other work-items, and every other unless it is a rare
/// path or its copies would make the kernel huge. What stays out of line runs lane by lane, and is
/// passed the ids and sizes that it asks for.
llvm::Error inlineCalls(llvm::Function &kernel);

} // namespace lanewise::cpu
