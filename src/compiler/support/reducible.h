#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// Gives every cycle a single entry. Leaves a function alone if that is so already.
void makeReducible(llvm::Function &function);

} // namespace lanewise
