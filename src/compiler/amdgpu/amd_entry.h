#pragma once

#include "abi/manifest.h"
#include "abi/targets.h"

#include <llvm/IR/Function.h>

namespace lanewise {

/// Gives a kernel the parameters of the target's ABI, answers its implicit queries, and records
/// both in the manifest. The function is replaced by one of the same name.
void makeAmdEntry(llvm::Function &kernel, KernelManifest &manifest, const TargetInfo &target);

} // namespace lanewise
