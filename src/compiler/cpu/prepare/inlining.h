#pragma once

#include "abi/manifest.h"
#include "abi/variant.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise::cpu {

/// Inlines every function that works with other work-items, and every other unless it is a rare
/// path or its copies would take long to compile. What stays out of line is passed the ids and
/// sizes that it asks for.
llvm::Error inlineCalls(llvm::Function &kernel, const KernelManifest &manifest, Effort effort);

/// Whether a function has stayed out of line only for its size, and so may well be hot.
bool isLargeCallee(const llvm::Function &function);

} // namespace lanewise::cpu
