#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Programs write inline assembly without instructions to restrain an optimiser. It is replaced by
/// what it does on every target: each output takes the value of the input that is tied to it, and a
/// memory clobber is a fence that only the compiler sees.
void lowerEmptyAssembly(llvm::Module &module);

} // namespace lanewise
