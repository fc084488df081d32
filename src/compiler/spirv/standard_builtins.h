#pragma once

#include "compiler/gpu/gpu_program.h"

namespace lanewise {

/// Rewrites the calls that LLVM's SPIR-V back end does not know, or translates wrongly, in terms of
/// those that it does. Fails for functions that SPIR-V 1.2 cannot express.
llvm::Error useStandardBuiltins(GpuProgram &program);

} // namespace lanewise
