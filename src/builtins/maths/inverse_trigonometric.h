// Each function finds a small angle by a polynomial and reflects it into place.
#pragma once

#include "builtins/maths/polynomials.h"

namespace lanewise {

template <typename T> struct Radians {
  static T halfTurn() { return pi<T>(); }
  static T convert(T radians) { return radians; }
};

template <typename T> struct HalfTurns {
  static T halfTurn() { return 1; }
  static T convert(T radians) { return radians * inversePi<T>(); }
};

/// The angle whose tangent is rise / run, of which neither is negative.
template <typename Unit, typename T> T angleOfSlope(T rise, T run) {
  const bool isSteep = rise > run;
  const T ratio = choose(isSteep, run, rise) / choose(isSteep, rise, run);
  const T square = ratio * ratio;
  const T angle = Unit::convert(fma(ratio * square, atanTail(square), ratio));
  return choose(isSteep, Unit::halfTurn() / 2 - angle, angle);
}

template <typename Unit, typename T> T angleOfPoint(T y, T x) {
  // Dividing fails for two zeros and for two infinities.
  const T ifEqual = choose(x == 0, T(0), Unit::halfTurn() / 4);
  const T angle = choose(fabs(x) == fabs(y), ifEqual, angleOfSlope<Unit>(fabs(y), fabs(x)));
  return copysign(choose(hasSignBit(x), Unit::halfTurn() - angle, angle), y);
}

/// asin(|x|) up to 1/2, and beyond that acos(|x|) / 2.
template <typename Unit, typename T> T reducedArcSine(T x) {
  const bool isSmall = fabs(x) <= T(0.5);
  const T square = choose(isSmall, x * x, fma(fabs(x), -0.5, 0.5));
  const T sine = choose(isSmall, fabs(x), sqrt(square));
  return Unit::convert(fma(sine * square, asinTail(square), sine));
}

template <typename Unit, typename T> T arcSine(T x) {
  const T angle = reducedArcSine<Unit>(x);
  return copysign(choose(fabs(x) <= T(0.5), angle, fma(angle, -2, Unit::halfTurn() / 2)), x);
}

template <typename Unit, typename T> T arcCosine(T x) {
  const T angle = copysign(reducedArcSine<Unit>(x), x);
  return choose(fabs(x) <= T(0.5), Unit::halfTurn() / 2 - angle,
                fma(angle, 2, choose(x < 0, Unit::halfTurn(), 0)));
}

template <typename T> T acos(T x) { return arcCosine<Radians<T>>(x); }
template <typename T> T acospi(T x) { return arcCosine<HalfTurns<T>>(x); }
template <typename T> T asin(T x) { return arcSine<Radians<T>>(x); }
template <typename T> T asinpi(T x) { return arcSine<HalfTurns<T>>(x); }
template <typename T> T atan(T x) { return copysign(angleOfSlope<Radians<T>>(fabs(x), T(1)), x); }
template <typename T> T atanpi(T x) {
  return copysign(angleOfSlope<HalfTurns<T>>(fabs(x), T(1)), x);
}
template <typename T> T atan2(T y, T x) { return angleOfPoint<Radians<T>>(y, x); }
template <typename T> T atan2pi(T y, T x) { return angleOfPoint<HalfTurns<T>>(y, x); }

EXPORT_REALS(acos);
EXPORT_REALS(acospi);
EXPORT_REALS(asin);
EXPORT_REALS(asinpi);
EXPORT_REALS(atan);
EXPORT_REALS(atan2);
EXPORT_REALS(atan2pi);
EXPORT_REALS(atanpi);

} // namespace lanewise
