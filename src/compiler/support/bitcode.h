#pragma once

#include "abi/messages.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace lanewise {

Bytes writeBitcode(const llvm::Module &module);

llvm::MemoryBufferRef asBuffer(const Bytes &bytes, llvm::StringRef name = "program");

/// Runs LLVM's verifier. The message starts with `what`.
llvm::Error verify(const llvm::Module &module, const llvm::Twine &what);

} // namespace lanewise
