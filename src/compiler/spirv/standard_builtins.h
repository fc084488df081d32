#pragma once

#include "compiler/gpu/gpu_program.h"

namespace lanewise {

/// Rewrites the calls that LLVM's SPIR-V back end does not know, or translates wrongly, as calls of
/// standard OpenCL C functions. Fails if there is no such function.
llvm::Error useStandardBuiltins(GpuProgram &program);

} // namespace lanewise
