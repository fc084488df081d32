#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// The back end infers what a pointer points to from its uses. It would shrink an array that is
/// first used as a pointer to its element, and hand a built-in a pointer to a whole array. So such
/// uses go through an address computation, which states both types.
void pinVariableTypes(llvm::Module &module);

} // namespace lanewise
