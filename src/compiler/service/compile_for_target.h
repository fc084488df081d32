#pragma once

#include "abi/messages.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Sets the reply's outcome. The cause of a failure is the error, or else is in the log already.
llvm::Error compileForTarget(const TargetRequest &request, llvm::LLVMContext &context,
                             Reply &reply);

} // namespace lanewise
