// Compiling and linking for the CPU device. Neither generates code: see build_variant.h.
#pragma once

#include "abi/messages.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace lanewise {

// Each sets the reply's outcome. The cause of a failure is the error, or else is in the log
// already.

llvm::Error compileProgram(const CompileRequest &request, llvm::LLVMContext &context, Reply &reply);
llvm::Error linkProgram(const LinkRequest &request, llvm::LLVMContext &context, Reply &reply);

} // namespace lanewise
