#pragma once

#include "compiler/gpu/gpu_program.h"

namespace lanewise {

/// Gives a module for OpenCL drivers, or its assembly or IR. Built-in functions become SPIR-V's own
/// operations, and optimisation is left to the driver.
llvm::Expected<std::string> compileForSpirV(GpuProgram &program, OutputForm form);

} // namespace lanewise
