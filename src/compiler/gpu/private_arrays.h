#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Asks for full unrolling of the counted loops that index small private arrays, which can then
/// live in registers. LLVM's own limit leaves a hash's schedule on the stack.
void unrollOverPrivateArrays(llvm::Module &module);

} // namespace lanewise
