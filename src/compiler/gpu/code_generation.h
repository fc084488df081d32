#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

std::unique_ptr<llvm::TargetMachine>
createGpuMachine(const llvm::Triple &triple, llvm::StringRef processor, llvm::StringRef features,
                 llvm::CodeGenOptLevel level = llvm::CodeGenOptLevel::Aggressive);

/// Removes the fences that only restrain the optimiser, as some code generators refuse them.
void removeCompilerFences(llvm::Module &module);

/// Spoils the module's function bodies. What the back end refuses goes to the context's handler.
llvm::Expected<std::string> generateGpuCode(llvm::Module &module, llvm::TargetMachine &machine,
                                            llvm::CodeGenFileType type);

std::string printIr(const llvm::Module &module);

} // namespace lanewise
