// The shape of a pure instruction's result, given the shapes of its operands.
#pragma once

#include "compiler/simd/analysis/shape.h"

#include <llvm/IR/Instructions.h>

namespace lanewise::simd {

/// What must hold at run time for a result to be linear. `low` and `high` are the least and the
/// greatest lane of one operand, and `f` is the instruction as a function of that operand.
enum class Assumption : uint8_t {
  None,
  /// low <= high and f(high) - f(low) == high - low: no lane is clamped or wraps.
  Translates,
  /// low <= high and f(low) == f(high), where f is monotonic.
  Flattens,
  /// The other operand lies outside [low, high].
  Misses,
  /// The other operand, a mask, keeps all the bits in which lanes differ.
  KeepsLaneBits,
};

struct Derivation {
  Shape shape = Shape::varying();
  Assumption assumption = Assumption::None;
  unsigned operand = 0;
  bool asSigned = false;
  /// The lanes in question are those of all parts.
  bool testsWholeChunk = false;
};

struct ShapeContext {
  unsigned lanes;
  /// No object that the function reaches is as large as 2^30 bytes.
  bool smallObjects;
  llvm::function_ref<const Shape &(const llvm::Value *)> shapeOf;
};

/// Whether the result can have a base although the operands are not all uniform.
bool hasShapeRule(const llvm::Instruction &instruction);

/// Leaves `axes`, `guarded` and `isErratic` to the caller. Every operand must have a base.
Derivation deriveShape(const llvm::Instruction &instruction, const ShapeContext &context);

/// How many bits Shape::base has for a value of this type.
unsigned baseBits(const llvm::Type *type);

/// The bits in which the lanes of a value differ, or 0 if a carry may spread to any higher bit.
uint64_t laneBits(const Shape &shape);

/// If `index` extends a 32-bit value and stays inside a small object, that value, and else `index`.
/// Such a value lies within 2^30 of zero, so lanes cannot wrap when it is extended with its sign.
llvm::Value *narrowIndex(const llvm::GetElementPtrInst &address, llvm::Value *index,
                         bool smallObjects);

} // namespace lanewise::simd
