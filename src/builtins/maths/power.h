// Powers and roots.
#pragma once

#include "builtins/base/integer.h"
#include "builtins/maths/exponential.h"
#include "builtins/maths/logarithm.h"

namespace lanewise {

/// |x|^y. One comparison finds overflow, underflow and all operands that are zero, infinite or NaN.
template <typename T> struct Power {
  /// Has no meaning unless the power is ordinary.
  T ordinaryValue;
  bool isOrdinary;

  template <typename Exponent> Power(T x, Exponent y) {
    const Extended<T> logarithm = times(extendedLog(fabs(x)), y);
    const ExpReduction<T> reduced = reduceForExp(logarithm);
    ordinaryValue = scale(reduced.mantissa(), reduced.n);
    isOrdinary = fabs(logarithm.high) < expLimit<T>();
  }

  /// Right except for 0^0, 1^infinity and infinity^0, on which the power functions disagree.
  T value(T x, T y) const {
    const T limit = choose((fabs(x) > 1) == (y > 0), infinity<T>(), 0);
    return choose(isOrdinary, ordinaryValue, choose(isNan(x) | isNan(y), notANumber<T>(), limit));
  }
};

/// Gives the magnitude of x^y the sign that C specifies, or makes it NaN.
template <typename T> T signedPower(T x, T y, T magnitude) {
  const bool isWhole = trunc(y) == y;
  const bool isOdd = isWhole & (trunc(y / 2) != y / 2);
  const bool isComplex = (x < 0) & isFinite(x) & !isWhole;
  return choose(isComplex, notANumber<T>(), choose(isOdd, timesSignOf(magnitude, x), magnitude));
}

/// Programs often write pow(x, 2). The test for such exponents folds away if y is a constant.
template <typename T> bool isSmallPower(T y) { return (y == 2) | (y == 3) | (y == 4); }
template <typename T> T smallPower(T x, T y) {
  return x * x * choose(y == 2, T(1), choose(y == 3, x, x * x));
}

/// Where C specifies 1, though the other operand be infinite or NaN.
template <typename T> bool isUnitPower(T x, T y) {
  return (y == 0) | (x == 1) | ((x == -1) & isInfinite(y));
}

template <typename T> T pow(T x, T y) {
  if (isSmallPower(y)) [[unlikely]]
    return smallPower(x, y);
  const Power<T> power(x, y);
  T result = power.ordinaryValue;
  if (!(power.isOrdinary & (x > 0))) [[unlikely]]
    result = choose(isUnitPower(x, y), T(1), signedPower(x, y, power.value(x, y)));
  return result;
}

template <typename T> T powr(T x, T y) {
  const Power<T> power(x, y);
  T result = power.ordinaryValue;
  if (!(power.isOrdinary & (x > 0))) [[unlikely]]
    result = choose((x < 0) | (y == 0) | (x == 1), notANumber<T>(), power.value(x, y));
  return result;
}

/// For n up to 8, there are few enough roundings to stay within the bound.
template <typename T> T powerBySquaring(T x, int n) {
  T result = 1;
  for (int bit = 0; bit < 4; ++bit, x *= x)
    result *= choose(n >> bit & 1, x, 1);
  return result;
}

template <typename T> T pown(T x, int n) {
  if ((n >= -8) & (n <= 8))
    return powerBySquaring(choose(n < 0, 1 / x, x), abs(n));
  const int lowBits = choose(isSingle<T>() & (fabs(T(n)) >= T(0x1p24)), n & 127, 0);
  const Extended<T> y{T(n - lowBits), T(lowBits)};
  const T magnitude = Power<T>(x, y).value(x, y.high);
  return choose(n & 1, timesSignOf(magnitude, x), magnitude);
}

template <typename T> T rootn(T x, int n) {
  const T inverse = 1 / T(n);
  const Extended<T> y{inverse, fma(-inverse, T(n), 1) * inverse};
  const T magnitude = Power<T>(x, y).value(x, y.high);
  const T ifEven = choose((n == 0) | (x < 0), notANumber<T>(), magnitude);
  return choose(n & 1, timesSignOf(magnitude, x), ifEven);
}

/// For zero and infinity the difference is NaN, and the estimate right.
template <typename T> T rsqrtError(T x, T estimate) {
  return min(T(1), fma(-x * estimate, estimate, 1));
}

/// One step of Newton's method.
template <typename T> T refineRsqrt(T x, T estimate) {
  return fma(T(0.5) * estimate, rsqrtError(x, estimate), estimate);
}

template <typename T> T refined_rsqrt(T x) { return refineRsqrt(x, machineRsqrtEstimate(x)); }
template <typename T> T refined_native_rsqrt(T x) { return refined_rsqrt(x); }

template <typename T> T rsqrt(T x) {
  if constexpr (LANEWISE_AVX512 && isSingle<T>())
    return refined_rsqrt(x);
  return 1 / sqrt(x);
}

// For a CPU with only the rough estimate, whose one divider would take both the root and the
// quotient.
template <typename T> T estimated_native_rsqrt(T x) { return refineRsqrt(x, machineRoughRsqrt(x)); }
template <typename T> T estimated_rsqrt(T x) {
  const T boost = choose(x < smallestNormal<T>(), T(0x1p12), T(1));
  x *= boost * boost;
  const T estimate = machineRoughRsqrt(x);
  const T error = rsqrtError(x, estimate);
  return fma(estimate * error, fma(error, T(0.375), T(0.5)), estimate) * boost;
}

template <typename T> T cbrt(T x) {
  const auto [mantissa, exponent] = splitAroundOne(fabs(x));
  const T third = rint(exponent * T(1.0 / 3));
  const T reduced = scale(mantissa, fma(third, -3, exponent));
  T root = cbrtEstimate(reduced);
  // Each step of Halley's method triples the number of right digits.
  for (int step = 0; step < (isSingle<T>() ? 1 : 2); ++step) {
    const T excess = fma(root * root, root, -reduced);
    root = fma(-root, excess / fma(excess, 2, 3 * reduced), root);
  }
  return choose(isFinite(exponent), copysign(scale(root, third), x), x + x);
}

EXPORT_REALS(cbrt);
EXPORT_REALS(pow);
EXPORT_REALS(pown);
EXPORT_REALS(powr);
EXPORT_REALS(rootn);
EXPORT_REALS(rsqrt);
EXPORT(refined_rsqrt, float);
EXPORT(refined_native_rsqrt, float);
EXPORT(estimated_rsqrt, float);
EXPORT(estimated_native_rsqrt, float);

} // namespace lanewise
