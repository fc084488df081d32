#pragma once

#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// For a call that isBoundVote().
llvm::Value *emitBoundVote(Emitter &emitter, const llvm::CallInst &vote);

} // namespace lanewise::simd
