#pragma once

#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Computes the base of an instruction that has one, and tests the assumption behind it.
void emitLinearValue(Emitter &emitter, llvm::Instruction &instruction);

} // namespace lanewise::simd
