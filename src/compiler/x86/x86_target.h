#pragma once

#include "compiler/target/cpu_target.h"

namespace lanewise {

/// For an LLVM CPU name, or for this machine if the name is empty.
llvm::Expected<std::unique_ptr<CpuTarget>> makeX86Target(llvm::StringRef cpu);

} // namespace lanewise
