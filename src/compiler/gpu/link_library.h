#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Whether linkLibrary would define this declaration. In a GPU's own IR, that leaves out functions
/// with private, constant or generic pointers, whose names hold another target's address spaces.
bool isLinkable(const llvm::Function &declaration);

/// Links the built-in library, and leaves the module with the GPU's triple.
llvm::Error linkLibrary(llvm::Module &module, const llvm::Triple &triple);

} // namespace lanewise
