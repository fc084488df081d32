#pragma once

#include "abi/messages.h"

#include <llvm/Support/Error.h>

namespace lanewise {

/// Makes a shared object that imports from libc and libm only. Helpers that the code generator
/// calls, such as half-precision conversions on CPUs without F16C, are linked into it.
llvm::Expected<Bytes> linkCpuObject(const Bytes &object);

} // namespace lanewise
