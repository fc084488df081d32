#pragma once

#include <llvm/IR/Module.h>

namespace lanewise {

/// Turns atomic instructions, fences and the calls of barriers into SPIR-V's own operations, with
/// their scopes and orders spelt out. The back end's reading of OpenCL C's functions has them
/// wrong.
void spellOutSynchronisation(llvm::Module &module);

} // namespace lanewise
