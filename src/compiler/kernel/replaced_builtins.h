// A program's own function with the very name and parameters of a built-in one.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Its symbol is the built-in's with this suffix, so that the library, and those parts of the
/// program that do not declare it, still call the built-in.
inline constexpr llvm::StringLiteral kReplacementSuffix = ".own";

/// In a whole program, one that is declared and never defined was only the built-in's prototype.
void restoreUnreplacedBuiltins(llvm::Module &module);

} // namespace lanewise
