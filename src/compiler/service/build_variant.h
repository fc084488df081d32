#pragma once

#include "abi/messages.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// The CPU's pipeline: from a saved program to a shared object that runs one of its kernels.
llvm::Error buildVariant(const VariantRequest &request, llvm::LLVMContext &context, Reply &reply);

} // namespace lanewise
