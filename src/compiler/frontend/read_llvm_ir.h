#pragma once

#include "abi/messages.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Reads and verifies IR, as text or bitcode. IR that names no triple takes `triple`; IR for
/// spir64 suits every target and keeps its triple; IR for another architecture is refused.
llvm::Expected<std::unique_ptr<llvm::Module>> readLlvmIr(const Bytes &content, llvm::StringRef name,
                                                         const llvm::Triple &triple,
                                                         llvm::LLVMContext &context);

} // namespace lanewise
