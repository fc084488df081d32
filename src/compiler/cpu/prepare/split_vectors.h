#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Turns short vectors and block copies into operations on scalars, which lanes can then hold.
/// The vectoriser puts neighbouring loads and stores together again.
void splitVectors(llvm::Function &function);

} // namespace lanewise::cpu
