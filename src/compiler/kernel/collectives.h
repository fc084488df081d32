// Barriers, work-group functions and sub-group functions as typed operations.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <optional>

namespace lanewise {

enum class CollectiveScope : uint8_t { WorkGroup, SubGroup };

/// Values are scalar integers or floats of 8 to 64 bits. Sub-group operations involve only the
/// work-items that reach them together.
enum class CollectiveKind : uint8_t {
  Barrier,       ///< void (); also orders all memory among the work-items.
  Reduce,        ///< T (T value)
  ScanInclusive, ///< T (T value), in order of linear id
  ScanExclusive, ///< T (T value), starting from the identity
  Broadcast,     ///< T (T value, i32 linear id within the scope, the same in all work-items)
  Shuffle,       ///< T (T value, i32 sub-group local id); sub-groups only
  Ballot,        ///< i64 (i32 predicate), one bit for each work-item; sub-groups only
};

enum class Combiner : uint8_t {
  None,
  Add,
  Mul,
  SMin,
  SMax,
  UMin,
  UMax,
  And,
  Or,
  Xor,
  FAdd,
  FMul,
  FMin,
  FMax,
};

struct Collective {
  CollectiveScope scope;
  CollectiveKind kind;
  Combiner combiner = Combiner::None;
};

/// The call is convergent.
llvm::CallInst *emitCollective(llvm::IRBuilderBase &builder, Collective collective,
                               llvm::ArrayRef<llvm::Value *> operands = {});

std::optional<Collective> asCollective(const llvm::Value &value);

/// Both work on scalars and on vectors.
llvm::Constant *identityOf(Combiner combiner, llvm::Type *type);
llvm::Value *emitCombine(llvm::IRBuilderBase &builder, Combiner combiner, llvm::Value *left,
                         llvm::Value *right);

} // namespace lanewise
