// Arithmetic on sets of evenly spaced integers. A result holds at least all the true results; where
// it would be too large to hold, it stands for them modulo 2^64.
#pragma once

#include <cstdint>

namespace lanewise {

__extension__ using Integer = __int128;

/// low, low + stride, ... high. The stride of a single number is 0. Empty by default.
struct ValueRange {
  Integer low = 1;
  Integer high = 0;
  Integer stride = 0;

  static ValueRange of(Integer number) { return {number, number, 0}; }
  /// Lowers `high` to a member.
  static ValueRange from(Integer low, Integer high, Integer stride = 1);
  /// Has a member for every pattern of up to 64 bits.
  static ValueRange anything() { return {INT64_MIN, INT64_MAX, 1}; }

  bool isEmpty() const { return low > high; }
  bool isSingle() const { return low == high; }
  bool operator==(const ValueRange &) const = default;
};

/// Either may be empty.
ValueRange join(const ValueRange &a, const ValueRange &b);
/// A superset of both, which can grow only a few more times. For loops over `bits`-bit values.
ValueRange widen(const ValueRange &old, const ValueRange &next, unsigned bits);

// These take no empty range. RangeOp describes them.

ValueRange asSigned(const ValueRange &a, unsigned bits);
ValueRange asUnsigned(const ValueRange &a, unsigned bits);
ValueRange add(const ValueRange &a, const ValueRange &b);
ValueRange subtract(const ValueRange &a, const ValueRange &b);
ValueRange multiply(const ValueRange &a, const ValueRange &b);
ValueRange divide(const ValueRange &a, const ValueRange &b);
ValueRange remainder(const ValueRange &a, const ValueRange &b);
ValueRange powerOfTwo(const ValueRange &exponent);
ValueRange shiftRight(const ValueRange &a, const ValueRange &amount);
ValueRange bitwiseAnd(const ValueRange &a, const ValueRange &b);
ValueRange bitwiseOr(const ValueRange &a, const ValueRange &b);
ValueRange bitwiseXor(const ValueRange &a, const ValueRange &b);
ValueRange minimum(const ValueRange &a, const ValueRange &b);
ValueRange maximum(const ValueRange &a, const ValueRange &b);
ValueRange meet(const ValueRange &a, const ValueRange &b, unsigned bits);
ValueRange atMost(const ValueRange &a, const ValueRange &b);
ValueRange atLeast(const ValueRange &a, const ValueRange &b);
ValueRange except(const ValueRange &a, const ValueRange &b);

} // namespace lanewise
