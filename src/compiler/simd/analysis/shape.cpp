#include "compiler/simd/analysis/shape.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

// Together with an offset inside a small object, this still fits in 32 bits.
constexpr int64_t kLargestOffset = 1 << 28;

} // namespace

Shape Shape::varying() { return {.kind = Kind::Varying}; }

Shape Shape::uniform(KnownBits base) { return {.kind = Kind::Linear, .base = std::move(base)}; }

Shape Shape::linear(KnownBits base, unsigned lanes, function_ref<int64_t(unsigned)> offsetOf) {
  const unsigned bits = base.getBitWidth();
  if (bits > 64)
    return varying();
  Shape shape = uniform(std::move(base));
  const uint64_t first = offsetOf(0);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const int64_t offset = SignExtend64(static_cast<uint64_t>(offsetOf(lane)) - first, bits);
    if (offset > kLargestOffset || offset < -kLargestOffset)
      return varying();
    shape.offsets.push_back(offset);
  }
  if (all_equal(shape.offsets))
    shape.offsets.clear();
  else if (bits < 8 || shape.span() > maxIntN(bits))
    return varying();
  return shape;
}

int64_t Shape::lowestOffset() const { return offsets.empty() ? 0 : *min_element(offsets); }

int64_t Shape::highestOffset() const { return offsets.empty() ? 0 : *max_element(offsets); }

bool Shape::neverWraps(bool asSigned) const {
  if (offsets.empty())
    return true;
  const unsigned bits = base.getBitWidth();
  const APInt below(bits, -lowestOffset());
  const APInt above(bits, highestOffset());
  bool underflows = false;
  bool overflows = false;
  if (asSigned) {
    (void)base.getSignedMinValue().ssub_ov(below, underflows);
    (void)base.getSignedMaxValue().sadd_ov(above, overflows);
  } else {
    (void)base.getMinValue().usub_ov(below, underflows);
    (void)base.getMaxValue().uadd_ov(above, overflows);
  }
  return !underflows && !overflows;
}

Shape Shape::join(const Shape &other) const {
  if (isUndecided() || other.isUndecided())
    return isUndecided() ? other : *this;
  Shape joined = varying();
  if (hasBase() && other.hasBase() && offsets == other.offsets) {
    joined = *this;
    joined.base = base.intersectWith(other.base);
    joined.guarded = guarded || other.guarded;
    joined.isClipped = isClipped || other.isClipped;
  }
  joined.axes = axes | other.axes;
  joined.isErratic = isErratic || other.isErratic;
  return joined;
}

bool Shape::operator==(const Shape &other) const {
  return kind == other.kind && axes == other.axes && guarded == other.guarded &&
         isClipped == other.isClipped && isErratic == other.isErratic && offsets == other.offsets &&
         (!hasBase() || base == other.base);
}

raw_ostream &operator<<(raw_ostream &out, const Shape &shape) {
  if (!shape.hasBase())
    return out << (shape.isUndecided() ? "undecided" : "varying");
  if (shape.guarded)
    out << "guarded ";
  if (shape.offsets.empty())
    return out << "uniform";
  out << "linear(";
  interleave(shape.offsets, out, " ");
  return out << ")";
}

} // namespace lanewise::simd
