// How a value differs across the lanes of a chunk.
//
// A chunk is a grid of parts, and a part is one vector of lanes. Within a part, a linear value is a
// scalar base plus a constant offset for each lane, modulo its width. Offsets need not form a
// stride, so `id % 4`, `id ^ 1` and the index of a butterfly network are all linear.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdint>

namespace lanewise::simd {

/// The axes of a chunk's grid of parts, as a set.
using PartAxes = uint8_t;
inline constexpr PartAxes kColumns = 1;
inline constexpr PartAxes kRows = 2;

struct Shape {
  enum class Kind : uint8_t { Undecided, Linear, Varying };

  Kind kind = Kind::Undecided;
  /// From lane 0; empty if all are zero.
  llvm::SmallVector<int64_t, 0> offsets;
  /// Of the base, which is what lane 0 holds or, if that lane is off, would hold.
  llvm::KnownBits base;
  /// Along which the value differs from part to part.
  PartAxes axes = 0;
  /// The linear form holds only if a test at run time says so.
  bool guarded = false;
  /// That test fails often, but is likely to fail only in lanes that are off where the value is
  /// used, as at the edge of a group's tile.
  bool isClipped = false;
  /// Parts are likely to differ, because the value comes from memory or a bound runs through most
  /// chunks.
  bool isErratic = false;

  static Shape varying();
  static Shape uniform(llvm::KnownBits base);
  /// Varying if the offsets are too far apart to be of use.
  static Shape linear(llvm::KnownBits base, unsigned lanes,
                      llvm::function_ref<int64_t(unsigned lane)> offsetOf);

  bool isUndecided() const { return kind == Kind::Undecided; }
  bool hasBase() const { return kind == Kind::Linear; }
  bool isLinear() const { return hasBase() && !guarded; }
  bool isUniform() const { return isLinear() && offsets.empty(); }

  int64_t offset(unsigned lane) const { return offsets.empty() ? 0 : offsets[lane]; }
  int64_t lowestOffset() const;
  int64_t highestOffset() const;
  int64_t span() const { return highestOffset() - lowestOffset(); }
  /// Whether no base that the known bits allow makes the lanes wrap around.
  bool neverWraps(bool asSigned) const;

  /// The shape of a value that is either of the two, the same one in all lanes.
  Shape join(const Shape &other) const;

  bool operator==(const Shape &other) const;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const Shape &shape);

} // namespace lanewise::simd
