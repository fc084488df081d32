#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// CpuTarget::emitOperation(), for the AVX-512 edition of the library.
llvm::Value *emitAvx512Operation(llvm::IRBuilderBase &builder, const llvm::Function &operation,
                                 llvm::ArrayRef<llvm::Value *> operands);

} // namespace lanewise
