// Each lane loads or stores its own short vector or struct whole, as in `float4 p[index]`.
#pragma once

#include "compiler/simd/analysis/access_groups.h"
#include "compiler/simd/emit/emitter.h"

namespace lanewise::simd {

/// Whether that and a transpose beat one gather or scatter for each member.
bool isRecordAccess(const AccessGroup &group, unsigned lanes);

/// Returns a vector for each member.
llvm::SmallVector<llvm::Value *> gatherRecords(Emitter &emitter, const AccessGroup &group,
                                               unsigned part, llvm::Value *mask);

void scatterRecords(Emitter &emitter, const AccessGroup &group, unsigned part, llvm::Value *mask);

} // namespace lanewise::simd
