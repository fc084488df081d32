// What the lowerings of work-group functions and of sub-group extensions share.
#pragma once

#include "compiler/kernel/builtin_calls.h"
#include "compiler/kernel/collectives.h"

namespace lanewise {

/// The operation that ends the name of a reduction or scan, such as "min" or "logical_xor".
class GroupOperation {
public:
  static std::optional<GroupOperation> parse(llvm::StringRef name, bool isUnsigned);

  Combiner combinerFor(const llvm::Type &type) const {
    return type.isFloatingPointTy() ? onFloats : onIntegers;
  }
  /// The value to combine, for the argument that the program passed.
  llvm::Value *emitOperand(llvm::IRBuilderBase &builder, llvm::Value *argument) const;
  /// The function's result, for the combined value.
  llvm::Value *emitResult(llvm::IRBuilderBase &builder, llvm::Value *combined) const;

private:
  GroupOperation(Combiner onIntegers, Combiner onFloats, bool isLogical)
      : onIntegers(onIntegers), onFloats(onFloats), isLogical(isLogical) {}

  Combiner onIntegers;
  Combiner onFloats;
  bool isLogical;
};

/// A broadcast or shuffle of a scalar, or of each element of a vector.
llvm::Value *emitExchange(llvm::IRBuilderBase &builder, Collective collective, llvm::Value *value,
                          llvm::Value *source);

/// For the functions that only sub-groups have: votes, ballots, shuffles, rotations and clusters.
CallLowering subGroupExtensionLowering(const BuiltinName &builtin);

} // namespace lanewise
