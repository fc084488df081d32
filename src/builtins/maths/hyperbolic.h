// Hyperbolic functions and their inverses, in forms that neither cancel nor overflow early.
#pragma once

#include "builtins/maths/exponential.h"
#include "builtins/maths/logarithm.h"

namespace lanewise {

/// e^|x| / 2, which is finite a little further out than e^|x|.
template <typename T> T halfExpOfMagnitude(T x) {
  const auto [n, r] = reduceForExp(min(fabs(x), expLimit<T>()));
  return scale(1 + fma(r * r, expm1Tail(r), r), n - 1);
}

template <typename T> T cosh(T x) {
  const T growing = halfExpOfMagnitude(x);
  return growing + T(0.25) / growing;
}

template <typename T> T sinh(T x) {
  const T growing = halfExpOfMagnitude(x);
  const T nearZero = fma(x * (x * x), sinhTail(x * x), x);
  return copysign(choose(fabs(x) < 1, nearZero, growing - T(0.25) / growing), x);
}

template <typename T> T tanh(T x) {
  const T excess = expm1OfModerate(min(2 * fabs(x), 40));
  return copysign(excess / (excess + 2), x);
}

/// Here x^2 + 1 and x^2 - 1 round to x^2, and both inverses are log(2x).
template <typename T> bool dwarfsOne(T x) { return x > powerOfTwo<T>(fractionBits<T>() + 2); }

/// log(1 + excess), or log(2x) for an x that is too large for the excess to be computed.
template <typename T> T areaFunction(T x, T excess) {
  return log1p(choose(dwarfsOne(x), x, excess)) + choose(dwarfsOne(x), ln2<T>(), 0);
}

template <typename T> T asinh(T x) {
  const T a = fabs(x);
  return copysign(areaFunction(a, fma(a, a / (1 + sqrt(fma(a, a, 1))), a)), x);
}

template <typename T> T acosh(T x) {
  const T t = x - 1;
  return choose(x < 1, notANumber<T>(), areaFunction(x, t + sqrt(fma(t, t, t + t))));
}

template <typename T> T atanh(T x) {
  const T a = fabs(x);
  return copysign(log1p(2 * a / (1 - a)) / 2, x);
}

EXPORT_REALS(acosh);
EXPORT_REALS(asinh);
EXPORT_REALS(atanh);
EXPORT_REALS(cosh);
EXPORT_REALS(sinh);
EXPORT_REALS(tanh);

} // namespace lanewise
