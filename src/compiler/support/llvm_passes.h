#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// Runs LLVM's own passes, named as for `opt -passes`. `machine` may be null.
void runLlvmPasses(llvm::Module &module, llvm::StringRef pipeline, llvm::TargetMachine *machine);
void runLlvmPasses(llvm::Function &function, llvm::StringRef pipeline,
                   llvm::TargetMachine *machine);

} // namespace lanewise
