// Reductions and scans within one vector.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::simd {

using Combine = llvm::function_ref<llvm::Value *(llvm::Value *earlier, llvm::Value *later)>;

/// Combines the halves of the vector until one scalar is left.
llvm::Value *reduceLanes(llvm::IRBuilderBase &builder, llvm::Value *vector, Combine combine);

/// Moves each element `distance` lanes up, and takes the first lanes from the vector `fill`.
llvm::Value *shiftLanes(llvm::IRBuilderBase &builder, llvm::Value *vector, unsigned distance,
                        llvm::Value *fill);

/// The inclusive prefixes of the lanes. `identity` is a vector.
llvm::Value *scanLanes(llvm::IRBuilderBase &builder, llvm::Value *vector, llvm::Value *identity,
                       Combine combine);

} // namespace lanewise::simd
