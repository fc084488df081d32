// What an AMD GPU cannot do. Its back end would report these badly, or crash on them.
#pragma once

#include "compiler/gpu/gpu_program.h"

namespace lanewise {

llvm::Error checkAmdEntryPoints(const GpuProgram &program);

/// Runs after optimisation, which removes most generic pointers and many conversions to double.
llvm::Error checkAmdInstructions(const GpuProgram &program);

} // namespace lanewise
