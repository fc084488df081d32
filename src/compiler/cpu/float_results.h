#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Takes every choice that changes a rounded result away from the optimiser. Otherwise a kernel's
/// output would change when the runtime moves on to another variant of it.
void pinFloatResults(llvm::Function &function, bool hasFusedMultiplyAdd);

} // namespace lanewise::cpu
