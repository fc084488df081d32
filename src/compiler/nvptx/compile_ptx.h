#pragma once

#include "compiler/gpu/gpu_program.h"

namespace lanewise {

/// Gives PTX, which is both the binary and the assembly, or the optimised IR.
llvm::Expected<std::string> compileForNvidia(GpuProgram &program, OutputForm form,
                                             const VariantKey &facts = {});

} // namespace lanewise
