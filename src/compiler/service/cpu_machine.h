#pragma once

#include "abi/messages.h"

#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// The x86-64 code generator for an LLVM CPU name, or for this machine if the name is empty. It
/// lasts as long as the process, and its feature string lists all that the CPU has.
llvm::Expected<llvm::TargetMachine &> cpuMachine(llvm::StringRef cpu, Effort effort);

CpuInfo describeCpu(const llvm::TargetMachine &machine);

} // namespace lanewise
