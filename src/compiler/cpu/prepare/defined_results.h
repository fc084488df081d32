#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Gives one result to each operation for which OpenCL allows any and LLVM gives poison. Left to
/// LLVM, the result would depend on the vector width and on what is folded. Casts from floating
/// point to integers follow emitDefiniteCast, shifts take their count modulo the width, and an
/// integer that a front end has already folded to poison is 0.
///
/// Runs before the built-in library is linked, which keeps its own operands in range.
void defineResults(llvm::Function &function);

} // namespace lanewise::cpu
