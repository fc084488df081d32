#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// LLVM 22 cannot select code in which SVE narrows integers to half a NEON register and NEON
/// zero-extends them again. This hides from it where such values come from.
void hideNarrowedValues(llvm::Function &function);

} // namespace lanewise
