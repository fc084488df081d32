#pragma once

#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Runs any instruction once for each lane of a part that is on, in order, and returns the results.
/// This is what makes the vectoriser total: nothing forces a whole function to stay scalar.
llvm::Value *runLaneByLane(Emitter &emitter, llvm::Instruction &instruction, unsigned part);

} // namespace lanewise::simd
