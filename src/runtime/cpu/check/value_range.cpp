#include "runtime/cpu/check/value_range.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lanewise {
namespace {

constexpr Integer power(Integer exponent) { return Integer{1} << exponent; }

/// Leaves room for the sum of a few unsigned 64-bit numbers.
constexpr Integer kLargest = power(67);

Integer magnitude(Integer number) { return number < 0 ? -number : number; }

Integer gcd(Integer a, Integer b) {
  while (b != 0 && a != 1)
    a = std::exchange(b, a % b);
  return magnitude(a);
}

ValueRange bounded(Integer low, Integer high, Integer stride) {
  return low < -kLargest || high > kLargest ? ValueRange::anything()
                                            : ValueRange::from(low, high, stride);
}

/// For operations that are monotonic in each operand.
std::pair<Integer, Integer> extremes(const ValueRange &a, const ValueRange &b, auto operation) {
  return std::minmax({operation(a.low, b.low), operation(a.low, b.high), operation(a.high, b.low),
                      operation(a.high, b.high)});
}

ValueRange clip(const ValueRange &a, Integer low, Integer high) {
  if (low > a.high)
    return {};
  const Integer skipped = low > a.low ? (low - a.low + a.stride - 1) / a.stride * a.stride : 0;
  return ValueRange::from(a.low + skipped, std::min(a.high, high), a.stride);
}

/// The same bit patterns, as numbers from `least` upwards.
ValueRange wrap(const ValueRange &a, Integer least, unsigned bits) {
  const Integer excess = (a.low - least) & -power(bits);
  const Integer most = least + power(bits) - 1;
  return a.high - excess <= most ? ValueRange{a.low - excess, a.high - excess, a.stride}
                                 : ValueRange{least, most, 1};
}

/// The largest power of two that divides every member.
Integer alignmentOf(const ValueRange &a) {
  const Integer bits = a.low | a.stride | power(64);
  return bits & -bits;
}

/// For operands that are not negative, what holds for both | and ^.
ValueRange mergeBits(const ValueRange &a, const ValueRange &b, Integer low) {
  if (a.low < 0 || b.low < 0)
    return ValueRange::anything();
  Integer filled = a.high | b.high;
  for (unsigned shift = 1; shift <= 64; shift *= 2)
    filled |= filled >> shift;
  return bounded(low, std::min(a.high + b.high, filled), std::min(alignmentOf(a), alignmentOf(b)));
}

bool spansZero(const ValueRange &a) { return a.low <= 0 && a.high >= 0; }
bool isShift(const ValueRange &a) { return a.low >= 0 && a.high < 64; }

} // namespace

ValueRange ValueRange::from(Integer low, Integer high, Integer stride) {
  if (low > high)
    return {};
  if (stride > 1)
    high -= (high - low) % stride;
  return {low, high, low == high ? 0 : stride};
}

ValueRange join(const ValueRange &a, const ValueRange &b) {
  if (a.isEmpty() || b.isEmpty())
    return a.isEmpty() ? b : a;
  return {std::min(a.low, b.low), std::max(a.high, b.high),
          gcd(gcd(a.stride, b.stride), a.low - b.low)};
}

ValueRange widen(const ValueRange &old, const ValueRange &next, unsigned bits) {
  if (old.isEmpty())
    return next;
  // Stopping well short of the type's limit lets a loop's `i + 3 < n` be seen not to overflow.
  const Integer half = power(bits - 1);
  const std::array floors{Integer{0}, -half / 2, -half};
  const std::array ceilings{half / 2, half - 1, 2 * half - 1};
  ValueRange both = join(old, next);
  if (both.low < old.low) {
    const auto *floor = std::ranges::find_if(floors, [&](Integer at) { return at <= both.low; });
    if (floor == floors.end())
      return ValueRange::anything();
    both.low -= (both.low - *floor) / both.stride * both.stride;
  }
  if (both.high > old.high) {
    const auto *ceiling = std::ranges::lower_bound(ceilings, both.high);
    if (ceiling == ceilings.end())
      return ValueRange::anything();
    both = ValueRange::from(both.low, *ceiling, both.stride);
  }
  return both;
}

ValueRange asSigned(const ValueRange &a, unsigned bits) { return wrap(a, -power(bits - 1), bits); }
ValueRange asUnsigned(const ValueRange &a, unsigned bits) { return wrap(a, 0, bits); }

ValueRange add(const ValueRange &a, const ValueRange &b) {
  return bounded(a.low + b.low, a.high + b.high, gcd(a.stride, b.stride));
}

ValueRange subtract(const ValueRange &a, const ValueRange &b) {
  return add(a, {-b.high, -b.low, b.stride});
}

ValueRange multiply(const ValueRange &a, const ValueRange &b) {
  const auto largest = [](const ValueRange &each) { return std::max(-each.low, each.high); };
  if (largest(a) != 0 && largest(b) > kLargest / largest(a))
    return ValueRange::anything();
  const auto [low, high] = extremes(a, b, [](Integer x, Integer y) { return x * y; });
  return {low, high, gcd(gcd(a.low * b.stride, b.low * a.stride), a.stride * b.stride)};
}

ValueRange divide(const ValueRange &a, const ValueRange &b) {
  if (spansZero(b))
    return ValueRange::anything();
  const auto [low, high] = extremes(a, b, [](Integer x, Integer y) { return x / y; });
  return ValueRange::from(low, high);
}

ValueRange remainder(const ValueRange &a, const ValueRange &b) {
  if (spansZero(b))
    return ValueRange::anything();
  if (b.isSingle() && a.low / b.low == a.high / b.low)
    return {a.low % b.low, a.high % b.low, a.stride};
  const Integer most = std::max(-b.low, b.high) - 1;
  return ValueRange::from(std::clamp<Integer>(a.low, -most, 0),
                          std::clamp<Integer>(a.high, 0, most));
}

ValueRange powerOfTwo(const ValueRange &exponent) {
  return isShift(exponent)
             ? ValueRange::from(power(exponent.low), power(exponent.high), power(exponent.low))
             : ValueRange::anything();
}

ValueRange shiftRight(const ValueRange &a, const ValueRange &amount) {
  if (!isShift(amount))
    return ValueRange::anything();
  const auto [low, high] = extremes(a, amount, [](Integer x, Integer y) { return x >> y; });
  return ValueRange::from(low, high);
}

ValueRange bitwiseAnd(const ValueRange &a, const ValueRange &b) {
  if (a.isSingle() && b.isSingle())
    return ValueRange::of(a.low & b.low);
  if (a.low < 0 && b.low < 0)
    return ValueRange::anything();
  const auto ceilingFrom = [](const ValueRange &each) {
    return each.low < 0 ? kLargest : each.high;
  };
  return ValueRange::from(0, std::min(ceilingFrom(a), ceilingFrom(b)),
                          std::max(alignmentOf(a), alignmentOf(b)));
}

ValueRange bitwiseOr(const ValueRange &a, const ValueRange &b) {
  return a.isSingle() && b.isSingle() ? ValueRange::of(a.low | b.low)
                                      : mergeBits(a, b, std::max(a.low, b.low));
}

ValueRange bitwiseXor(const ValueRange &a, const ValueRange &b) {
  if (a.isSingle() && b.isSingle())
    return ValueRange::of(a.low ^ b.low);
  return b == ValueRange::of(-1) ? subtract(b, a) : mergeBits(a, b, 0);
}

ValueRange minimum(const ValueRange &a, const ValueRange &b) {
  return clip(join(a, b), -kLargest, std::min(a.high, b.high));
}

ValueRange maximum(const ValueRange &a, const ValueRange &b) {
  return clip(join(a, b), std::max(a.low, b.low), kLargest);
}

ValueRange meet(const ValueRange &a, const ValueRange &b, unsigned bits) {
  // The least and the greatest multiple of 2^bits by which `b` can be moved to overlap `a`.
  const Integer least = -((b.high - a.low) & -power(bits));
  const Integer greatest = (a.high - b.low) & -power(bits);
  if (least < greatest)
    return a.high - a.low <= b.high - b.low ? a : b;
  if (least > greatest)
    return {};
  const ValueRange moved{b.low + least, b.high + least, b.stride};
  return a.stride >= b.stride ? clip(a, moved.low, moved.high) : clip(moved, a.low, a.high);
}

ValueRange atMost(const ValueRange &a, const ValueRange &b) { return clip(a, a.low, b.high); }
ValueRange atLeast(const ValueRange &a, const ValueRange &b) { return clip(a, b.low, a.high); }

ValueRange except(const ValueRange &a, const ValueRange &b) {
  if (!b.isSingle())
    return a;
  return clip(a, a.low == b.low ? a.low + 1 : a.low, a.high == b.low ? a.high - 1 : a.high);
}

} // namespace lanewise
