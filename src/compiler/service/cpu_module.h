// What makes a spir64 module a CPU's, before and after lowerKernel().
#pragma once

#include "abi/manifest.h"

#include "compiler/target/cpu_target.h"
#include <llvm/IR/Module.h>

namespace lanewise {

/// Sets the triple, layout, calling conventions and function attributes; address spaces keep their
/// numbers. It also settles every choice that would let two variants round differently.
void retargetToCpu(llvm::Module &module, const CpuTarget &target, const FloatMode &mode);

/// Names the function kEntrySymbol after the kernel, for profilers and debuggers, and exports a
/// jump to it in its place.
void exportEntry(llvm::Module &module, const CpuTarget &target, const KernelManifest &kernel);

} // namespace lanewise
