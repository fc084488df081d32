#pragma once

#include "abi/manifest.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Fills in the manifest's arguments and argumentBlockBytes, from the kernel's metadata or, where
/// it has none, from its types. Each argument lies at its natural alignment.
llvm::Error describeArguments(const llvm::Function &kernel, KernelManifest &manifest);

} // namespace lanewise
