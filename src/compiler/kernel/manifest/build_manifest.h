#pragma once

#include "abi/manifest.h"
#include "compiler/kernel/kernels.h"

namespace lanewise {

/// Describes a whole program, as readUnit() gives it and checkCalls() accepts it. Implicit
/// arguments are listed without offset or register, which are the target's to add.
llvm::Expected<ProgramManifest> buildManifest(const llvm::Module &program, llvm::StringRef target,
                                              GroupSizeLimit limit);

} // namespace lanewise
