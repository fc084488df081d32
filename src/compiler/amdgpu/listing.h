#pragma once

#include "abi/messages.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// LLVM has no way to set the rounding mode, NUM_THREAD or several bits of RSRC1, so they are
/// written into its GCN assembly text, from which the binary is then made. Each entry point's use
/// of registers and memory is read from the same text into the manifest.
std::string completeListing(llvm::StringRef listing, const llvm::Module &module,
                            const llvm::TargetMachine &machine, const AmdProgramBits &bits,
                            ProgramManifest &manifest);

} // namespace lanewise
