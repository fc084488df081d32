#pragma once

#include "compiler/frontend/build_options.h"
#include "compiler/gpu/gpu_program.h"

namespace lanewise {

/// Gives the program and its manifest, with only what entry points reach and nothing lowered. The
/// module is for spir64, unless the unit is IR for the GPU itself. If the module is null, the
/// reply's log says why.
llvm::Expected<GpuProgram> readGpuProgram(const SourceUnit &unit, const BuildOptions &options,
                                          const TargetInfo &target, llvm::LLVMContext &context,
                                          Reply &reply);

/// The same from a module that has been read: checks it, and fills in the manifest.
llvm::Error adoptModule(GpuProgram &program);

} // namespace lanewise
