// The error and gamma functions.
#pragma once

#include "builtins/maths/exponential.h"
#include "builtins/maths/logarithm.h"
#include "builtins/maths/trigonometric.h"

namespace lanewise {

template <typename T> T erf(T x) {
  const T a = min(fabs(x), byPrecision<T>(4, 6));
  return copysign(expm1OfModerate(a * erfExponent(a)), x);
}

template <typename T> T erfc(T x) {
  const T a = min(fabs(x), byPrecision<T>(10.3f, 27.4));
  // (a - 4) / (a + 4), in a form that does not cancel near zero.
  const T factor = erfcFactor(fma(a / (a + 4), 2, -1)) / fma(a, 2, 1);
  const ExpReduction<T> gaussian = reduceForExp(exactProduct(-a, a));
  const T tail = scale(factor * gaussian.mantissa(), gaussian.n);
  return choose(x == 0, T(1), choose(x < 0, 2 - tail, tail));
}

/// Below this magnitude gamma follows from its value near 1, and above it from Stirling's series.
template <typename T> bool isModerateForGamma(T x) { return fabs(x) < 8; }

/// With x = n + f, gamma(x) = rising / (falling (1 + excess)).
template <typename T> struct GammaRecurrence {
  T rising;
  T falling;
  /// 1 / gamma(1 + f) - 1
  T excess;
};

template <typename T> GammaRecurrence<T> gammaByRecurrence(T x) {
  const T n = rint(x);
  const T f = x - n;
  GammaRecurrence<T> result{1, choose(n <= 0, choose(n == 0, x, f), 1), f * gammaTail(f)};
  for (int step = 1; step <= 8; ++step) {
    result.rising *= choose(step < n, f + step, 1);
    result.falling *= choose(-step >= n, f - step, 1);
  }
  return result;
}

/// log(gamma(a)) for a large, positive a.
template <typename T> Extended<T> logGammaByStirling(T a) {
  const Extended<T> logarithm = extendedLog(a);
  const Extended<T> leading = times(Extended<T>{logarithm.high - 1, logarithm.low}, a - T(0.5));
  const T inverse = 1 / a;
  const T halfLogTwoPiLessHalf = T(0.41893853320467274178);
  const Extended<T> sum =
      exactSum(leading.high, fma(inverse, stirlingTail(inverse * inverse), halfLogTwoPiLessHalf));
  return {sum.high, sum.low + leading.low};
}

template <typename T> bool isNegativeInteger(T x) { return (x < 0) & (trunc(x) == x); }

template <typename T> T tgamma(T x) {
  T result;
  if (isModerateForGamma(x)) {
    const GammaRecurrence<T> gamma = gammaByRecurrence(x);
    result = gamma.rising / (1 + gamma.excess) / gamma.falling;
  } else {
    // gamma(x) = pi / (|x| sin(pi x) gamma(|x|)) for negative x.
    const Extended<T> logarithm = logGammaByStirling(min(fabs(x), 256));
    const ExpReduction<T> reduced =
        reduceForExp(Extended<T>{timesSignOf(logarithm.high, x), timesSignOf(logarithm.low, x)});
    const T reflection = choose(x < 0, pi<T>() / (-x * sinpi(x)), 1);
    int exponent;
    const T mantissa = frexp(reduced.mantissa() * reflection, &exponent);
    result = scale(mantissa, limitMagnitude(reduced.n + exponent, scaleLimit<T>()));
  }
  return choose(isNegativeInteger(x), notANumber<T>(), result);
}

template <typename T> T lgamma_r(T x, int *sign) {
  const T sine = sinpi(x);
  T result;
  if (isModerateForGamma(x)) {
    const GammaRecurrence<T> gamma = gammaByRecurrence(x);
    // Gamma is 1 at 1 and 2, so logarithms near there are taken with log1p.
    const T factors =
        choose(rint(x) == 2, log1p(x - 2), log(gamma.rising) - log(fabs(gamma.falling)));
    result = factors - log1p(gamma.excess);
  } else {
    const Extended<T> logarithm = logGammaByStirling(fabs(x));
    const T positive =
        choose(isFinite(logarithm.high), logarithm.high + logarithm.low, infinity<T>());
    result = choose(x < 0, log(pi<T>() / fabs(x * sine)) - positive, positive);
  }
  const bool isPole = (x == 0) | isNegativeInteger(x);
  *sign = choose(isPole | isNan(x), 0, choose((x < 0) & (sine < 0), -1, 1));
  return choose(isNan(x), x, choose(isPole, infinity<T>(), result));
}

template <typename T> T lgamma(T x) {
  int sign;
  return lgamma_r(x, &sign);
}

EXPORT_REALS(erf);
EXPORT_REALS(erfc);
EXPORT_REALS(lgamma);
EXPORT_REALS(lgamma_r);
EXPORT_REALS(tgamma);

} // namespace lanewise
