// One front end and one built-in library serve every target, because their spir64 IR is moved to
// the GPU's own triple here.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Gives the module another triple, and with it that target's layout, address spaces and calling
/// conventions.
void retarget(llvm::Module &module, const llvm::Triple &triple);

/// Moves everything in address space `from` to `to`, whose pointers are as wide.
void mergeAddressSpace(llvm::Module &module, unsigned from, unsigned to);

} // namespace lanewise
