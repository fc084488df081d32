#pragma once

#include "abi/messages.h"

#include <llvm/Support/Error.h>

namespace lanewise {

/// Puts the manifest of any target's binary in the reply.
llvm::Error inspectBinary(const Bytes &binary, Reply &reply);

} // namespace lanewise
