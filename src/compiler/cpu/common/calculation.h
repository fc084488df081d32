// Repeats index arithmetic at another place, from other inputs.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

/// What stands for a value in the copy, or null if the value must itself be copied.
using Substitution = llvm::function_ref<llvm::Value *(llvm::Value *)>;

/// Arithmetic on indices that is safe anywhere.
bool isCalculation(const llvm::Instruction &step);

/// Null if `value` needs anything but constants, substitutes and such arithmetic.
llvm::Value *copyCalculation(llvm::Value *value, llvm::IRBuilderBase &builder,
                             Substitution substitute);

} // namespace lanewise::cpu
