#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

using RegisterOperation = llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)>;

/// Applies an operation whose operands must fill a register to scalars, or to vectors whose length
/// is a power of two. Registers have from 128 to `widestBits` bits.
llvm::Value *byRegisters(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> operands,
                         unsigned widestBits, RegisterOperation operation);

} // namespace lanewise
