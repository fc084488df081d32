#pragma once

#include "abi/messages.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

struct CodeOptions {
  /// Leaves out the passes that a CPU's pipeline has no use for.
  bool isForCpu = false;
  /// Makes a pass for machine code in SSA form.
  llvm::Pass *(*afterSelection)() = nullptr;
};

/// Runs LLVM's back end, which changes the module. Errors go to the context's diagnostic handler.
Bytes emitCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType form,
               CodeOptions options = {});

} // namespace lanewise
