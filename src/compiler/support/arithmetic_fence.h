#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// Gives the same float or integer, or vector of them, in a form that LLVM can neither fold nor
/// merge with its neighbours. For floats it costs no instruction.
llvm::Value *emitArithmeticFence(llvm::IRBuilderBase &builder, llvm::Value *value);

/// Puts a fence between an instruction and its users.
void fenceResult(llvm::Instruction &instruction);

bool isArithmeticFence(const llvm::Value &value);

} // namespace lanewise
