// What LLVM has no portable form for, in NEON's instructions.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// As CpuTarget::emitOperation().
llvm::Value *emitNeonOperation(llvm::IRBuilderBase &builder, const llvm::Function &operation,
                               llvm::ArrayRef<llvm::Value *> operands);

/// As simd::Instructions::pickBytes().
llvm::Value *pickBytesWithNeon(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> table,
                               llvm::Value *indices);

} // namespace lanewise
