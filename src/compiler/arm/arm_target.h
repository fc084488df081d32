#pragma once

#include "compiler/target/cpu_target.h"

namespace lanewise {

/// `cpu` is what parseArmCpu() takes.
llvm::Expected<std::unique_ptr<CpuTarget>> makeArmTarget(llvm::StringRef cpu);

} // namespace lanewise
