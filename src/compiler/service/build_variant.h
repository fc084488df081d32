#pragma once

#include "abi/messages.h"
#include "compiler/service/step_dumper.h"

#include "compiler/target/cpu_target.h"
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// The CPU's pipeline: from a saved program to a shared object that runs one of its kernels.
llvm::Error buildVariant(const VariantRequest &request, llvm::LLVMContext &context, Reply &reply);

/// Its steps up to code generation. The module reads the request's bitcode.
llvm::Expected<std::unique_ptr<llvm::Module>>
lowerVariant(const VariantRequest &request, const CpuTarget &target, llvm::LLVMContext &context,
             StepDumper &dumper, VariantInfo &variant);

} // namespace lanewise
