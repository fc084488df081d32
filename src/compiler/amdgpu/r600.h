// The steps that only AMD's VLIW GPUs need.
#pragma once

#include "compiler/gpu/gpu_program.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// R600 has no partial groups and no denormals.
void adoptR600Behaviour(ProgramManifest &manifest);

void optimiseForR600(llvm::Module &module, llvm::TargetMachine &machine);

/// Gives the binary or the assembly.
llvm::Expected<std::string> emitR600(GpuProgram &program, llvm::TargetMachine &machine,
                                     OutputForm form);

} // namespace lanewise
