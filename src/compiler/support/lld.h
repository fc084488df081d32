#pragma once

#include "abi/messages.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Links one ELF object into a shared object that leaves nothing undefined, with lld in this
/// process and without files. `arguments` follow the object on lld's command line.
llvm::Expected<Bytes> linkSharedObject(const Bytes &object, llvm::ArrayRef<std::string> arguments);

} // namespace lanewise
