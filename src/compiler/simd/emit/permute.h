#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueHandle.h>

namespace lanewise::simd {

/// For each lane of an output, which input element it takes, counting through all inputs; or -1.
using Selection = llvm::SmallVector<int, 16>;

/// Rearranges equal-sized vectors with two-input shuffles. LLVM lowers one wide shuffle for each
/// output separately, so that a 16 x 16 transpose takes 240 instructions; this takes 64.
llvm::SmallVector<llvm::Value *> permute(llvm::IRBuilderBase &builder,
                                         llvm::ArrayRef<llvm::Value *> inputs,
                                         llvm::ArrayRef<Selection> outputs);

/// One call of permute(). The handles follow the values through the promotion of variables.
struct Permutation {
  Permutation(llvm::ArrayRef<llvm::Value *> from, llvm::ArrayRef<Selection> chosen,
              llvm::ArrayRef<llvm::Value *> to)
      : inputs(from.begin(), from.end()), selections(chosen), outputs(to.begin(), to.end()) {}

  llvm::SmallVector<llvm::WeakTrackingVH> inputs;
  llvm::SmallVector<Selection, 4> selections;
  llvm::SmallVector<llvm::WeakTrackingVH> outputs;
};

/// From a short vector for each lane, makes a vector of all lanes for each of `elements`.
Permutation splitRecords(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> records,
                         llvm::ArrayRef<unsigned> elements);

/// From a vector of all lanes for each element, makes a short vector for each lane.
llvm::SmallVector<llvm::Value *> joinRecords(llvm::IRBuilderBase &builder,
                                             llvm::ArrayRef<llvm::Value *> elements);

} // namespace lanewise::simd
