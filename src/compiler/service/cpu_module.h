// What makes a spir64 module an x86-64 one, before and after lowerKernel().
#pragma once

#include "abi/manifest.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// Sets the triple, layout, calling conventions and function attributes; address spaces keep their
/// numbers. It also settles every choice that would let two variants round differently.
void retargetToCpu(llvm::Module &module, const llvm::TargetMachine &machine, const FloatMode &mode);

/// Names the function kEntrySymbol after the kernel, for profilers and debuggers, and exports a
/// jump to it in its place.
void exportEntry(llvm::Module &module, const llvm::TargetMachine &machine,
                 const KernelManifest &kernel);

} // namespace lanewise
