#pragma once

#include "abi/manifest.h"
#include "abi/variant.h"
#include "compiler/support/step_observer.h"

#include "compiler/target/cpu_target.h"
#include <llvm/Support/Error.h>

namespace lanewise {

/// Turns a kernel, which describes one work-item, into the optimised function kEntrySymbol, which
/// runs whole groups on vector lanes.
///
/// The module must have the machine's triple and layout, SPIR's address spaces and the C calling
/// convention; hold only this kernel and what it reaches, the built-in library included; represent
/// images and samplers as pointers; and declare nothing but LLVM intrinsics, implicit queries and
/// collectives. Nothing need be inlined or optimised.
llvm::Expected<VariantInfo> lowerKernel(llvm::Function &kernel, const KernelManifest &manifest,
                                        const VariantKey &key, const CpuTarget &target,
                                        StepObserver observe);

} // namespace lanewise
