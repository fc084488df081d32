#pragma once

#include "abi/manifest.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Turns each printf into a record in the buffer that PrintfBufferHeader describes, and returns the
/// table that the records refer to. An id is a hash of its entry, so a kernel that is lowered apart
/// from the rest of its program agrees with the program's table.
llvm::Expected<std::vector<PrintfFormat>> lowerPrintf(llvm::Module &module);

} // namespace lanewise
