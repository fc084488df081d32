#pragma once

#include "compiler/simd/access_groups.h"
#include "compiler/simd/emitter.h"

namespace lanewise::simd {

/// Whether loading each lane's record whole and transposing beats one gather for each member, as it
/// does for `float4 p[index]`.
bool isRecordGather(const AccessGroup &group, unsigned lanes);

/// Returns a vector for each member.
llvm::SmallVector<llvm::Value *> gatherRecords(Emitter &emitter, const AccessGroup &group,
                                               unsigned part, llvm::Value *mask);

} // namespace lanewise::simd
