// native_* and half_*, and the relaxed_* forms that replace functions under
// -cl-unsafe-math-optimizations. Programs tuned on GPUs expect native functions to be good to a few
// units in the last place for small arguments, so these give up range rather than digits.
#pragma once

#include "builtins/maths/power.h"
#include "builtins/maths/trigonometric.h"

namespace lanewise {

template <typename T> T native_exp(T x) { return exp2(x * log2OfE<T>()); }
template <typename T> T native_exp10(T x) { return exp2(x * log2Of10<T>()); }
template <typename T> T native_powr(T x, T y) { return exp2(y * log2(x)); }
template <typename T> T native_recip(T x) { return 1 / x; }
template <typename T> T native_divide(T x, T y) { return x / y; }

/// x = n pi + remainder. One polynomial then covers each function, where quarter turns need two.
template <typename T> struct HalfTurnReduction {
  T remainder;
  Unsigned<T> oddInTopBit;
};

template <typename T> HalfTurnReduction<T> reduceByHalfTurns(T x) {
  const T n = rint(x * inversePi<T>());
  // An angle too large to reduce must still give a result in [-1, 1].
  const T remainder = limitMagnitude(fma(n, -piLow<T>(), fma(n, -pi<T>(), x)), 1.6f);
  return {remainder, lowBitsOf(n) << (8 * sizeof(T) - 1)};
}

template <typename T> T native_sin(T x) {
  const auto [r, oddInTopBit] = reduceByHalfTurns(x);
  return flipSign(fma(r * (r * r), wideSinTail(r * r), r), oddInTopBit);
}

template <typename T> T native_cos(T x) {
  const auto [r, oddInTopBit] = reduceByHalfTurns(x);
  return flipSign(fma(r * r, wideCosTail(r * r), 1), oddInTopBit);
}

template <typename T> T native_tan(T x) { return native_sin(x) / native_cos(x); }

template <typename T> T relaxed_sincos(T x, T *cosine) {
  *cosine = native_cos(x);
  return native_sin(x);
}

template <typename T> T relaxed_pow(T x, T y) {
  if (isSmallPower(y)) [[unlikely]]
    return smallPower(x, y);
  T result = native_powr(fabs(x), y);
  if (!(x > 0) | isNan(result)) [[unlikely]]
    result = choose(isUnitPower(x, y), T(1), signedPower(x, y, result));
  return result;
}

EXPORT(native_cos, float);
EXPORT(native_divide, float);
EXPORT(native_exp, float);
EXPORT(native_exp10, float);
EXPORT(native_powr, float);
EXPORT(native_recip, float);
EXPORT(native_sin, float);
EXPORT(native_tan, float);
EXPORT(relaxed_pow, float);
EXPORT(relaxed_sincos, float);

#define EXPORT_UNARY_ALIAS(name, target)                                                           \
  template <typename T> T name(T x) { return target(x); }                                          \
  EXPORT(name, float)
#define EXPORT_BINARY_ALIAS(name, target)                                                          \
  template <typename T> T name(T x, T y) { return target(x, y); }                                  \
  EXPORT(name, float)

EXPORT_UNARY_ALIAS(half_cos, cos);
EXPORT_BINARY_ALIAS(half_divide, native_divide);
EXPORT_UNARY_ALIAS(half_exp, native_exp);
EXPORT_UNARY_ALIAS(half_exp2, exp2);
EXPORT_UNARY_ALIAS(half_exp10, native_exp10);
EXPORT_UNARY_ALIAS(half_log, log);
EXPORT_UNARY_ALIAS(half_log2, log2);
EXPORT_UNARY_ALIAS(half_log10, log10);
EXPORT_BINARY_ALIAS(half_powr, native_powr);
EXPORT_UNARY_ALIAS(half_recip, native_recip);
EXPORT_UNARY_ALIAS(half_rsqrt, rsqrt);
EXPORT_UNARY_ALIAS(half_sin, sin);
EXPORT_UNARY_ALIAS(half_sqrt, sqrt);
EXPORT_UNARY_ALIAS(half_tan, tan);

EXPORT_UNARY_ALIAS(native_exp2, exp2);
EXPORT_UNARY_ALIAS(native_log, log);
EXPORT_UNARY_ALIAS(native_log2, log2);
EXPORT_UNARY_ALIAS(native_log10, log10);
EXPORT_UNARY_ALIAS(native_rsqrt, rsqrt);
EXPORT_UNARY_ALIAS(native_sqrt, sqrt);

EXPORT_UNARY_ALIAS(relaxed_cos, native_cos);
EXPORT_UNARY_ALIAS(relaxed_exp, native_exp);
EXPORT_UNARY_ALIAS(relaxed_exp10, native_exp10);
EXPORT_BINARY_ALIAS(relaxed_powr, native_powr);
EXPORT_UNARY_ALIAS(relaxed_sin, native_sin);

} // namespace lanewise
