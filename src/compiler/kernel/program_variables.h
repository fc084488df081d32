// Program-scope variables outlive a launch and are shared by kernels that are compiled apart, so
// they live in one block that the runtime owns.
#pragma once

#include "abi/manifest.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

namespace lanewise {

/// Of a variable that the host reaches by name.
inline constexpr llvm::StringLiteral kHostNameAttribute = "lanewise-host-name";

struct VariableLayout {
  /// A variable that has since been removed is null.
  std::vector<std::pair<llvm::WeakVH, uint64_t>> offsets;
  uint64_t bytes = 0;
  llvm::Align alignment;
};

/// The block holds the writable variables in global memory, and the constants that point to them or
/// that they point to. Saved manifests hold its size, so the rule must not change. It reads no
/// function body.
VariableLayout layOutProgramVariables(llvm::Module &module);

/// Adds the kernel kVariableInitialiser.
llvm::Function &addVariableInitialiser(llvm::Module &module, const VariableLayout &layout);

/// Loads the kernel, which may be that one, and what it reaches. Drops the rest unread.
llvm::Error extractKernel(llvm::Module &module, llvm::StringRef name, const VariableLayout &layout);

std::vector<HostVariable> hostVariablesOf(const VariableLayout &layout);

/// Replaces the variables with places in the block at ImplicitValue::ProgramVariables.
void lowerProgramVariables(const VariableLayout &layout);

} // namespace lanewise
