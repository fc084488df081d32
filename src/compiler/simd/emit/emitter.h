// The state that all parts of widening share: what each scalar value has become, and the mask.
#pragma once

#include "compiler/simd/analysis/remarks.h"
#include "compiler/simd/analysis/shape_analysis.h"
#include "compiler/simd/emit/memory_order.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::simd {

/// One value for each part of the chunk.
using Parts = llvm::SmallVector<llvm::Value *, 4>;

struct Widened {
  /// If the shape has a base.
  Parts base;
  /// If the shape is guarded: whether the base and the offsets describe the lanes.
  Parts guard;
  /// Unless the shape is linear. Structs and short vectors become aggregates of vectors.
  Parts vector;
};

class Emitter {
public:
  Emitter(const ShapeAnalysis &shapes, llvm::Function &output, Remarks *remarks);

  const ShapeAnalysis &shapes;
  const Chunk &chunk;
  llvm::IRBuilder<> builder;
  /// The lanes that are on in the block being widened.
  Parts mask;
  Permutations permutations;

  const Shape &shapeOf(const llvm::Value *value) const { return shapes.shapeOf(value); }
  Widened &widened(const llvm::Value *value) { return values_[value]; }
  llvm::Value *base(llvm::Value *value, unsigned part);
  llvm::Value *guard(llvm::Value *value, unsigned part);
  llvm::Value *vector(llvm::Value *value, unsigned part);
  /// The base of a uniform value, and else the vector.
  llvm::Value *compact(llvm::Value *value, unsigned part);

  /// Calls `make` once for each part that differs along `axes`.
  Parts forEachPart(PartAxes axes, llvm::function_ref<llvm::Value *(unsigned part)> make) const;

  /// The axes along which a value's parts must be computed separately.
  PartAxes separateAxes(const llvm::Value &value) const;
  /// Calls `make` for those, and finds the other parts' bases at their constant distances.
  Parts makeBases(const llvm::Value &value, llvm::function_ref<llvm::Value *(unsigned part)> make);

  llvm::Type *widenType(llvm::Type *type) const;
  llvm::Value *splat(llvm::Value *scalar);
  llvm::Value *blend(llvm::Value *condition, llvm::Value *ifTrue, llvm::Value *ifFalse);

  llvm::Constant *allLanes() const;
  bool isFull(const llvm::Value *lanes) const { return lanes == allLanes(); }
  /// The lanes that are on in any part for which `part` stands.
  llvm::Value *maskOf(unsigned part, PartAxes axes);
  /// An integer with a bit for each lane.
  llvm::Value *bitsOf(llvm::Value *lanes);
  llvm::Value *any(llvm::Value *lanes);
  llvm::Value *unite(llvm::Value *left, llvm::Value *right);

  llvm::BasicBlock *newBlock(const llvm::Twine &name);
  llvm::AllocaInst *newVariable(llvm::Type *type);
  /// Runs `likely` if the condition holds and else `unlikely`, and merges the values they return.
  using Arm = llvm::function_ref<llvm::SmallVector<llvm::Value *>()>;
  llvm::SmallVector<llvm::Value *> choose(llvm::Value *condition, Arm likely, Arm unlikely);
  /// Returns false from the function unless the condition holds.
  void declineUnless(llvm::Value *condition);

  Remarks *remarks() const { return remarks_; }
  void remark(const llvm::Instruction &instruction, Remark::Kind kind, int64_t strideBytes = 0);

private:
  llvm::Function &output_;
  Remarks *remarks_;
  llvm::DenseMap<const llvm::Value *, Widened> values_;
  llvm::BasicBlock *decline_ = nullptr;
};

/// How many elements a struct, an array or a short vector has; 0 for any other type.
unsigned memberCount(const llvm::Type *type);
llvm::Type *memberType(llvm::Type *type, unsigned index);
llvm::Type *widenType(llvm::Type *type, unsigned lanes);
llvm::Value *extractMember(llvm::IRBuilderBase &builder, llvm::Value *whole, unsigned index);
llvm::Value *insertMember(llvm::IRBuilderBase &builder, llvm::Value *whole, llvm::Value *member,
                          unsigned index);

} // namespace lanewise::simd
