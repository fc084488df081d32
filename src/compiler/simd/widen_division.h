// x86 has no vector division of integers, but floats give exact quotients, in any rounding mode.
#pragma once

#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Null where LLVM's own vector division is as good.
llvm::Value *divideThroughFloats(Emitter &emitter, llvm::Instruction &division, unsigned part);

} // namespace lanewise::simd
