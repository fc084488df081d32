// Masked loads and stores for 128-bit registers, where LLVM would branch for each lane.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise {

/// For NEON. A load reads the whole vector wherever that cannot fault, and a store sends the lanes
/// that are off to a spare place.
void unmaskAccesses(llvm::Function &function);

/// For SVE of 128 bits, which LLVM uses only for accesses of exactly that size. Others are
/// unmasked.
void fitAccessesToSve128(llvm::Function &function);

} // namespace lanewise
