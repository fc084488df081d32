// Atomic updates of one address by all lanes become a single update.
#pragma once

#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

bool isCombinable(const Emitter &emitter, const llvm::AtomicRMWInst &update);

/// Returns what each lane would have read, had the lanes taken turns in order.
llvm::Value *combineAtomic(Emitter &emitter, llvm::AtomicRMWInst &update, unsigned part);

} // namespace lanewise::simd
