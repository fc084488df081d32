// The build options that later steps need. They travel in the IR because a program is saved, linked
// and turned into code long after its options were given.
#pragma once

#include "abi/float_mode.h"

#include <llvm/IR/Module.h>

namespace lanewise {

struct ProgramOptions {
  FloatMode floatMode;
  bool relaxedMath = false;
  /// -g. Without it, line tables are there only for checked mode and remarks.
  bool keepsDebugInfo = false;
  /// -g -cl-opt-disable.
  bool forDebugger = false;
};

/// Records the options on each function that the module defines, with LLVM's denormal attributes.
void recordProgramOptions(llvm::Module &module, const ProgramOptions &options);

ProgramOptions programOptionsOf(const llvm::Function &function);

/// Tells LLVM, for its constant folding, which denormals the function flushes.
void setDenormalAttributes(llvm::Function &function, const FloatMode &mode);

} // namespace lanewise
