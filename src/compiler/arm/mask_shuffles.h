#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// LLVM 22 cannot shuffle a mask whose lanes, as bytes, need one of SVE's wide registers. This
/// shuffles the bytes instead.
void shuffleMasksAsBytes(llvm::Function &function);

} // namespace lanewise
