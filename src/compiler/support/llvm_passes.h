#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// Runs LLVM's own passes, named as for `opt -passes`. `machine` may be null.
void runLlvmPasses(llvm::Module &module, llvm::StringRef pipeline, llvm::TargetMachine *machine);
/// Loop passes skip the loops that are not wanted.
void runLlvmPasses(llvm::Function &function, llvm::StringRef pipeline, llvm::TargetMachine *machine,
                   llvm::function_ref<bool(const llvm::Loop &)> isWanted = nullptr);

} // namespace lanewise
