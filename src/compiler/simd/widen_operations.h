#pragma once

#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Widens any instruction but a phi, a terminator, and a load or store that is not atomic.
void widenOperation(Emitter &emitter, llvm::Instruction &instruction);

} // namespace lanewise::simd
