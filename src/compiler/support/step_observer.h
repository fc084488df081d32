#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>

namespace lanewise {

/// Called after each step of a pipeline, to verify or dump the IR.
using StepObserver = llvm::function_ref<void(llvm::StringRef step, const llvm::Module &module)>;

} // namespace lanewise
