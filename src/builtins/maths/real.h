// What the maths functions are built from: single instructions, and the fields of a number.
#pragma once

#include "builtins/base/types.h"

namespace lanewise {

template <typename T> constexpr bool isSingle() { return sizeof(T) == 4; }
template <typename T> constexpr T byPrecision(float forSingle, double forDouble) {
  if constexpr (isSingle<T>())
    return forSingle;
  else
    return forDouble;
}

/// The bits that are stored, without the leading one.
template <typename T> constexpr int fractionBits() {
  return sizeof(T) == 2 ? 10 : isSingle<T>() ? 23 : 52;
}
template <typename T> constexpr int exponentBias() {
  return sizeof(T) == 2 ? 15 : isSingle<T>() ? 127 : 1023;
}
template <typename T> constexpr Unsigned<T> signMask() {
  return Unsigned<T>(1) << (8 * sizeof(T) - 1);
}
template <typename T> T infinity() { return T(__builtin_inff()); }
template <typename T> T notANumber() { return T(__builtin_nanf("")); }

template <typename T> Unsigned<T> bitsOf(T x) { return bitCast<Unsigned<T>>(x); }
template <typename T> T fromBits(Unsigned<T> bits) { return bitCast<T>(bits); }

/// The result must be a normal number.
template <typename T> T powerOfTwo(int exponent) {
  return fromBits<T>(Unsigned<T>(exponent + exponentBias<T>()) << fractionBits<T>());
}
template <typename T> T smallestNormal() { return powerOfTwo<T>(1 - exponentBias<T>()); }

/// Has a whole number, of magnitude below 2^22, in its lowest bits in two's complement. Unlike a
/// conversion, this is defined for any input and keeps the width.
template <typename T> Unsigned<T> lowBitsOf(T whole) {
  return bitsOf(whole + T(1.5) * powerOfTwo<T>(fractionBits<T>()));
}

template <typename T> T fabs(T x) { return __builtin_elementwise_abs(x); }
template <typename T> T ceil(T x) { return __builtin_elementwise_ceil(x); }
template <typename T> T floor(T x) { return __builtin_elementwise_floor(x); }
template <typename T> T rint(T x) { return __builtin_elementwise_roundeven(x); }
template <typename T> T round(T x) { return __builtin_elementwise_round(x); }
template <typename T> T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <typename T> T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <typename T> T copysign(T x, Like<T> y) { return __builtin_elementwise_copysign(x, y); }

template <typename T> T fma(T x, Like<T> y, Like<T> z) {
  // Single precision would round twice.
  if constexpr (sizeof(T) == 2)
    return T(fma(double(x), double(y), double(z)));
  else
    return __builtin_elementwise_fma(x, y, z);
}

/// Fused where that is fast.
template <typename T> T mad(T x, Like<T> y, Like<T> z) {
#pragma clang fp contract(on)
  return x * y + z;
}

template <typename T> bool isNan(T x) { return x != x; }
template <typename T> bool isInfinite(T x) { return fabs(x) == infinity<T>(); }
template <typename T> bool isFinite(T x) { return fabs(x) < infinity<T>(); }
template <typename T> bool hasSignBit(T x) { return bitCast<Signed<T>>(x) < 0; }

/// Flips the sign of x if the top bit of `bits` is set.
template <typename T> T flipSign(T x, Unsigned<T> bits) {
  return fromBits<T>(bitsOf(x) ^ (bits & signMask<T>()));
}
template <typename T> T timesSignOf(T x, T y) { return flipSign(x, bitsOf(y)); }

/// A NaN stays one.
template <typename T> T limitMagnitude(T x, Like<T> limit) { return min(max(x, -limit), limit); }

template <typename T> T horner(T, T constantTerm) { return constantTerm; }
template <typename T, typename... Rest> T horner(T x, T constantTerm, T next, Rest... rest) {
  return fma(horner(x, next, rest...), x, constantTerm);
}

template <typename T, typename... Rest> T hornerInPairs(T x, T square, T first, Rest... rest) {
  if constexpr (sizeof...(rest) < 2)
    return horner(x, first, rest...);
  else
    return [&](T second, auto... higher) {
      return fma(hornerInPairs(x, square, higher...), square, fma(second, x, first));
    }(rest...);
}

/// The coefficients start with the constant term. A long polynomial is evaluated in pairs of terms,
/// which halves the chain of dependent operations.
template <typename T, typename... Rest> T polynomial(T x, T constantTerm, Rest... rest) {
  if constexpr (sizeof...(rest) < 8)
    return horner(x, constantTerm, rest...);
  else
    return fma(hornerInPairs(x, x * x, rest...), x, constantTerm);
}

/// A number held as the sum of two, for about twice the precision.
template <typename T> struct Extended {
  T high;
  T low;
};

/// Exact if `larger` is zero or has the larger magnitude.
template <typename T> Extended<T> exactSum(T larger, T smaller) {
  const T sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

template <typename T> Extended<T> exactProduct(T x, T y) {
  const T product = x * y;
  return {product, fma(x, y, -product)};
}

template <typename T> Extended<T> times(Extended<T> x, T y) {
  const Extended<T> product = exactProduct(x.high, y);
  return {product.high, fma(x.low, y, product.low)};
}

template <typename T> Extended<T> times(Extended<T> x, Extended<T> y) {
  const Extended<T> product = times(x, y.high);
  return {product.high, fma(x.high, y.low, product.low)};
}

template <typename T> T pi() { return T(0x1.921fb54442d18p+1); }
/// What pi<T>() lacks.
template <typename T> T piLow() { return byPrecision<T>(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53); }
template <typename T> T inversePi() { return T(0x1.45f306dc9c883p-2); }
template <typename T> T ln2() { return T(0x1.62e42fefa39efp-1); }
template <typename T> T log2OfE() { return T(0x1.71547652b82fep+0); }
template <typename T> T log2Of10() { return T(0x1.a934f0979a371p+1); }
/// The high part is short, so that its product with an exponent is exact.
template <typename T> Extended<T> splitLn2() {
  return {byPrecision<T>(0x1.62e4p-1f, 0x1.62e42feep-1),
          byPrecision<T>(0x1.7f7d1cp-20f, 0x1.a39ef35793c76p-33)};
}

} // namespace lanewise
