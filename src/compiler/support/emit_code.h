#pragma once

#include "abi/messages.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// Runs LLVM's back end, which changes the module. Errors go to the context's diagnostic handler.
Bytes emitCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType form);

} // namespace lanewise
