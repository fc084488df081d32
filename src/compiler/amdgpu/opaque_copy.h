#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// The same value in vector registers, of which LLVM knows nothing. It costs at most a move.
llvm::Value *emitOpaqueCopy(llvm::IRBuilderBase &builder, llvm::Value *value);

} // namespace lanewise
