#pragma once

#include "abi/messages.h"
#include "abi/targets.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// From a saved program to the PTX of one kernel, for the launches that the key describes.
llvm::Error buildPtxVariant(const VariantRequest &request, const TargetInfo &target,
                            llvm::LLVMContext &context, Reply &reply);

} // namespace lanewise
