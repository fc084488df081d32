#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// CpuTarget::emitOperation().
llvm::Value *emitX86Operation(llvm::IRBuilderBase &builder, const llvm::Function &operation,
                              llvm::ArrayRef<llvm::Value *> operands);

} // namespace lanewise
