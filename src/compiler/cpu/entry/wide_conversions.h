#pragma once

#include <llvm/IR/Module.h>

namespace lanewise::cpu {

/// Converts between half and integers of over 64 bits by way of float, which rounds no differently.
/// The back end would call functions that compiler-rt lacks. Runs last, or LLVM would undo it.
void convertHalvesThroughFloat(llvm::Module &module);

} // namespace lanewise::cpu
