// A GPU kernel's parameters are its argument block.
#pragma once

#include "abi/manifest.h"

#include <llvm/IR/Function.h>

namespace lanewise {

/// Turns the implicit queries that are left in `kernel` into trailing parameters, and records in
/// the manifest where each parameter lies. As in AMD's older ABIs, they are aligned relative to
/// `firstOffset`. Returns the function that replaces `kernel`.
llvm::Function &layOutArgumentBlock(llvm::Function &kernel, KernelManifest &manifest,
                                    uint32_t firstOffset);

} // namespace lanewise
