#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise {

/// A copy of `original` with further parameters at the end. It may reach any memory through them.
llvm::Function *copyWithParameters(llvm::Function &original, llvm::ArrayRef<llvm::Type *> further);

/// Replaces `call` by a call of such a copy.
llvm::CallInst *redirectCall(llvm::CallInst &call, llvm::Function &copy,
                             llvm::ArrayRef<llvm::Value *> further);

} // namespace lanewise
