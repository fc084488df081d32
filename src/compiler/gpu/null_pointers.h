// Address 0 is valid in a GPU's local memory and in AMD's private memory, so there null is all
// ones.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// For a spir64 module. Such pointers in constants can only be null; this makes them integers,
/// whose size no target changes.
void flattenNullConstants(llvm::Module &module);

/// After retargeting. Memory that is zeroed must hold null, so it holds any other such pointer as
/// its 32 bits with a 1 above them.
void encodeStoredPointers(llvm::Module &module);

/// PTX's casts between local and generic pointers do not take null to null. Best run after
/// inlining, when most pointers are known not to be null.
void guardNullCasts(llvm::Module &module);

} // namespace lanewise
