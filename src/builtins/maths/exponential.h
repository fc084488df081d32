// Each exponential is 2^n times a polynomial of what remains of the argument.
#pragma once

#include "builtins/maths/exponents.h"
#include "builtins/maths/polynomials.h"

namespace lanewise {

/// Far enough out for any result to overflow or vanish, and within the reach of `scale`.
template <typename T> T expLimit() { return byPrecision<T>(170, 1400); }

/// x = n ln(2) + remainder
template <typename T> struct ExpReduction {
  T n;
  T remainder;

  T mantissa() const { return fma(expTail(remainder), remainder, 1); }
};

template <typename T> ExpReduction<T> reduceForExp(T x) {
  const T n = rint(x * log2OfE<T>());
  return {n, fma(n, -splitLn2<T>().low, fma(n, -splitLn2<T>().high, x))};
}

template <typename T> ExpReduction<T> reduceForExp(Extended<T> x) {
  const ExpReduction<T> reduced = reduceForExp(x.high);
  return {reduced.n, reduced.remainder + x.low};
}

template <typename T> T exp(T x) {
  const ExpReduction<T> reduced = reduceForExp(limitMagnitude(x, expLimit<T>()));
  return scale(reduced.mantissa(), reduced.n);
}

template <typename T> T exp2(T x) {
  // AVX-512 scales by any n, and by an infinite one gives zero or infinity even for a NaN.
  if constexpr (!LANEWISE_AVX512)
    x = limitMagnitude(x, scaleLimit<T>());
  const T n = rint(x);
  return scale(fma(exp2Tail(x - n), x - n, 1), n);
}

template <typename T> T exp10(T x) {
  x = limitMagnitude(x, byPrecision<T>(70, 600));
  const T n = rint(x * log2Of10<T>());
  const T log10Of2 = T(0x1.34413509f79ffp-2);
  const T log10Of2Low = byPrecision<T>(-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59);
  const T remainder = fma(n, -log10Of2Low, fma(n, -log10Of2, x));
  return scale(fma(exp10Tail(remainder), remainder, 1), n);
}

/// For an x so limited that 2^n is a normal number. The sign of a zero is lost.
template <typename T> T expm1OfModerate(T x) {
  const auto [n, r] = reduceForExp(x);
  const T power = fromBits<T>((lowBitsOf(n) << fractionBits<T>()) + bitsOf(T(1)));
  return fma(power, fma(r * r, expm1Tail(r), r), power - 1);
}

template <typename T> T expm1(T x) {
  T result = copysign(expm1OfModerate(max(x, -64)), x);
  if (x > 64) [[unlikely]]
    result = exp(x);
  return result;
}

EXPORT_REALS(exp);
EXPORT_REALS(exp2);
EXPORT_REALS(exp10);
EXPORT_REALS(expm1);

} // namespace lanewise
