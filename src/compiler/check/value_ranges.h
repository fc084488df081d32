// The range of each integer in a kernel, as steps of a RangeProgram.
//
// A value's range depends on the block that asks. It is worked out afresh from its operands there,
// so that `i = y * width + x; if (x < width && y < height) out[i] = 0;` gains from conditions that
// come after the value and do not mention it.
#pragma once

#include "compiler/check/range_steps.h"

#include <llvm/IR/Dominators.h>

namespace lanewise::check {

class ValueRanges {
public:
  /// The kernel must not change while this lives.
  ValueRanges(llvm::Function &kernel, const llvm::DominatorTree &dominators);

  Step at(llvm::Value &value, llvm::BasicBlock &block);
  /// The same, as signed or unsigned numbers.
  Step viewAt(llvm::Value &value, llvm::BasicBlock &block, bool isSigned);

  /// For a value whose operands do not tell its range. Until then it may be anything.
  void define(llvm::Value &value, std::function<Step(llvm::BasicBlock &)> rangeAt);
  /// In all blocks that `block` dominates, the value also lies in `bound`.
  void restrict(llvm::Value &value, llvm::BasicBlock &block, Step bound);
  /// The kernel's `a - b`, if it has one.
  llvm::Value *findDifference(llvm::Value &a, llvm::Value &b) const;

  RangeSteps steps;

private:
  using Expression = std::tuple<unsigned, llvm::Type *, llvm::Value *, llvm::Value *>;

  void findEqualValues(llvm::Function &kernel);
  /// One of all the values that are the same expression.
  llvm::Value *leaderOf(llvm::Value *value) const { return leaders.lookup_or(value, value); }
  Step compute(llvm::Value &value, llvm::BasicBlock &block);
  Step ofCall(llvm::CallInst &call, llvm::BasicBlock &block);
  Step ofViews(RangeOp op, llvm::Value &left, llvm::Value &right, llvm::BasicBlock &block,
               bool isSigned);
  Step ofArithmetic(llvm::BinaryOperator &operation, llvm::BasicBlock &block);
  std::optional<Step> ofRounding(llvm::Value &whole, llvm::Value &part, llvm::BasicBlock &block);

  const llvm::DominatorTree &dominators;
  llvm::DenseMap<Expression, llvm::Value *> expressions;
  llvm::DenseMap<llvm::Value *, llvm::Value *> leaders;
  llvm::DenseMap<llvm::Value *, std::function<Step(llvm::BasicBlock &)>> definitions;
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<std::pair<llvm::BasicBlock *, Step>, 1>> bounds;
  /// Since the latest definition or restriction.
  llvm::DenseMap<std::pair<llvm::Value *, llvm::BasicBlock *>, Step> known;
  unsigned depth = 0;
  size_t work = 0;
};

/// Whether ranges can describe it.
inline bool hasRange(const llvm::Value &value) {
  return value.getType()->isIntegerTy() && value.getType()->getIntegerBitWidth() <= 64;
}

inline unsigned bitsOf(const llvm::Value &value) { return value.getType()->getIntegerBitWidth(); }

} // namespace lanewise::check
