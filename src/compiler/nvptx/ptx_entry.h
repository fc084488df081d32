#pragma once

#include "abi/variant.h"

#include <llvm/IR/Function.h>

namespace lanewise {

/// Gives a kernel parameters that CUDA's driver can pass, answers its implicit queries, and records
/// both in the manifest. The function is replaced by one of the same name.
void makePtxEntry(llvm::Function &kernel, KernelManifest &manifest, const VariantKey &facts);

} // namespace lanewise
