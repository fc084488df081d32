#pragma once

#include "abi/variant.h"

#include "compiler/target/cpu_target.h"
#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// The last steps before code generation, which any later optimisation would undo.
void fitToMachine(llvm::Function &function, const VariantKey &key, const CpuTarget &target);

} // namespace lanewise::cpu
