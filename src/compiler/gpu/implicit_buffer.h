#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Moves the implicit and scratch queries of functions that stay out of line into the kernels that
/// reach them. Such a function gains two parameters: the implicit-argument buffer, and a pointer to
/// the three local ids. A kernel fills in, on entry, just the values that its callees load.
void passImplicitBuffer(llvm::Module &module);

} // namespace lanewise
