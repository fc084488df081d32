#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::simd {

/// For each lane of an output, which input element it takes, counting through all inputs; or -1.
using Selection = llvm::SmallVector<int, 16>;

/// Rearranges equal-sized vectors with two-input shuffles. LLVM lowers one wide shuffle for each
/// output separately, so that a 16 x 16 transpose takes 240 instructions; this takes 64.
llvm::SmallVector<llvm::Value *> permute(llvm::IRBuilderBase &builder,
                                         llvm::ArrayRef<llvm::Value *> inputs,
                                         llvm::ArrayRef<Selection> outputs);

/// From a short vector for each lane, makes a vector of all lanes for each of `elements`.
llvm::SmallVector<llvm::Value *> splitRecords(llvm::IRBuilderBase &builder,
                                              llvm::ArrayRef<llvm::Value *> records,
                                              llvm::ArrayRef<unsigned> elements);

} // namespace lanewise::simd
