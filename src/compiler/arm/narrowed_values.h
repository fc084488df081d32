#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// LLVM 22 cannot select code in which SVE narrows integers to half a NEON register and NEON
/// zero-extends them again, nor in which it narrows what a shuffle has picked from several wide
/// registers. This hides from it where such values come from.
void hideNarrowedValues(llvm::Function &function);

} // namespace lanewise
