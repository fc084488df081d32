#pragma once

#include "abi/variant.h"

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise::cpu {

/// The last steps before code generation, which any later optimisation would undo.
void fitToMachine(llvm::Function &function, Effort effort, llvm::TargetMachine &machine);

} // namespace lanewise::cpu
