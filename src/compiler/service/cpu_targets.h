#pragma once

#include "compiler/target/cpu_target.h"

namespace lanewise {

/// For an LLVM CPU name, or for this machine if the name is empty. It lasts as long as the process.
llvm::Expected<const CpuTarget &> cpuTarget(llvm::StringRef cpu, Effort effort);

} // namespace lanewise
