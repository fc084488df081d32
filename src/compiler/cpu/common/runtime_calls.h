// Calls from compiled code to the functions of RuntimeCalls.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

/// Calls the function at `offset` in RuntimeCalls.
llvm::Value *callRuntime(llvm::IRBuilderBase &builder, size_t offset, llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> arguments = {});

/// Has the runtime print each printf at once, so that nothing is lost to a full buffer, a hang or
/// a crash.
void lowerPrintfToCalls(llvm::Module &module);

void emitStallCall(llvm::IRBuilderBase &builder, llvm::Value *runtimeCalls);

} // namespace lanewise::cpu
