// A whole program on its way to a GPU.
#pragma once

#include "abi/messages.h"
#include "abi/targets.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

struct GpuProgram {
  const TargetInfo &target;
  std::unique_ptr<llvm::Module> module;
  /// The record of each entry point has `gpu` set.
  ProgramManifest manifest;
};

llvm::Triple tripleOf(const TargetInfo &target);

/// A kernel, or one of AMD's graphics stages.
bool isEntryPoint(const llvm::Function &function);

/// Hides all but the entry points, and removes what they do not reach.
void keepEntryPoints(llvm::Module &module);

/// The record must exist.
KernelManifest &recordOf(ProgramManifest &manifest, llvm::StringRef name);

/// Names a feature that the instruction needs and the target lacks, or gives an empty string.
using FeatureTest = llvm::function_ref<std::string(const llvm::Instruction &)>;

/// Fails for the first entry point that reaches such an instruction, naming it and the feature.
llvm::Error refuseFeatures(const GpuProgram &program, FeatureTest test);
/// The same for calls of built-in functions, which the error names.
llvm::Error
refuseBuiltins(const GpuProgram &program,
               llvm::function_ref<bool(llvm::StringRef name, const llvm::Type &result)> isMissing);
llvm::Error unsupported(const GpuProgram &program, llvm::StringRef kernel,
                        const llvm::Twine &feature);

} // namespace lanewise
