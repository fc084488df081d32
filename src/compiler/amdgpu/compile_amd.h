#pragma once

#include "compiler/gpu/gpu_program.h"

namespace lanewise {

/// Gives an ELF file, or its assembly or optimised IR.
llvm::Expected<std::string> compileForAmd(GpuProgram &program, OutputForm form,
                                          const AmdProgramBits &bits);

} // namespace lanewise
