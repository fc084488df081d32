// The indices of all accesses to a local array, and their quotients and remainders by a stride.
#pragma once

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

/// A sum of multiples of values.
struct IndexSum {
  llvm::SmallVector<std::pair<llvm::Value *, int64_t>, 4> terms;
  int64_t constant = 0;
};

struct LocalAccess {
  llvm::Instruction *instruction;
  /// In members, from the start of the array.
  IndexSum index;
};

/// An array that is only loaded and stored, and always one member of the same size at a time.
struct LocalArray {
  llvm::Argument *start;
  llvm::SmallVector<LocalAccess, 0> accesses;
  int64_t memberBytes = 0;
};

std::optional<LocalArray> findLocalArray(llvm::Argument &start);

/// How many members the array has or, if only the host knows that, how many its indices can reach.
std::optional<int64_t> extentOf(const LocalArray &array, llvm::ScalarEvolution &evolution);

/// An index as `strides * stride + rest`.
struct SplitIndex {
  IndexSum strides;
  /// Right in its low 32 bits.
  IndexSum rest;
};

/// Moves all that it can from the rest to the strides, but leaves whole the values that `isFinal`.
SplitIndex splitIndex(const IndexSum &index, int64_t stride, llvm::ScalarEvolution &evolution,
                      llvm::function_ref<bool(const llvm::Value *)> isFinal);

/// Of the rest, in 32 bits. The quotient is rounded down.
struct QuotientAndRemainder {
  llvm::Value *quotient;
  llvm::Value *remainder;
};

QuotientAndRemainder emitDivision(llvm::IRBuilderBase &builder, const IndexSum &rest,
                                  int64_t stride);

} // namespace lanewise::cpu
