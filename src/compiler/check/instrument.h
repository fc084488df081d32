// Checked mode. The checks are plain branches in the code of one work-item, which the vectoriser
// then widens like any other:
//
//     x = p[i];    =>    if (offset of p[i] in its object is within bounds) x = p[i];
//                        else { x = 0; reportFault(...); }
#pragma once

#include "abi/variant.h"

#include <llvm/IR/Function.h>

namespace lanewise {

/// Inlines everything into the kernel, and adds the checks that `key` asks for to it. The module
/// must be for the CPU, with built-ins linked and lowered, and program-scope variables still
/// variables.
CheckTable instrumentKernel(llvm::Function &kernel, const KernelManifest &manifest,
                            const VariantKey &key);

} // namespace lanewise
