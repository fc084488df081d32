// The steps that AMD and NVIDIA share.
#pragma once

#include "compiler/gpu/gpu_program.h"
#include "compiler/gpu/wave.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise {

struct LoweringOptions {
  /// The largest group that a kernel without a required size or a larger hint can run in.
  uint32_t usualGroupItems;
  /// LLVM's names for the scopes of a work-group and of the whole GPU.
  llvm::StringRef groupScope;
  llvm::StringRef deviceScope;
};

/// Afterwards the module is for `machine`. Everything
/// but `noinline` functions is inlined, and no declaration is left but intrinsics and implicit
/// queries, which only entry points make.
llvm::Error lowerProgram(GpuProgram &program, llvm::TargetMachine &machine, const Wave &wave,
                         const LoweringOptions &options);

} // namespace lanewise
