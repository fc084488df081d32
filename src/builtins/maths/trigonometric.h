// Sine, cosine and tangent. They share all work up to the choice of polynomial, so a kernel that
// calls sin and cos on one angle pays little more than for one.
#pragma once

#include "builtins/maths/angle_reduction.h"

namespace lanewise {

/// Out of line, because it is long and its table does not suit vectors.
template <typename T>
__attribute__((noinline, flatten, const)) T sineOfHugeAngle(T magnitude, uint extraQuarterTurns) {
  return reduceHugeAngle(magnitude).sine(extraQuarterTurns);
}

template <typename T> T sineOfMagnitude(T x, uint extraQuarterTurns) {
  T result = reduceAngle(fabs(x)).sine(extraQuarterTurns);
  if (isHugeAngle(fabs(x))) [[unlikely]]
    result = sineOfHugeAngle(fabs(x), extraQuarterTurns);
  return result;
}

template <typename T> T sin(T x) { return timesSignOf(sineOfMagnitude(x, 0), x); }
template <typename T> T cos(T x) { return sineOfMagnitude(x, 1); }
template <typename T> T tan(T x) { return sin(x) / cos(x); }

template <typename T> T sincos(T x, T *cosine) {
  *cosine = cos(x);
  return sin(x);
}

// Adding zero makes an exact zero positive, as specified.
template <typename T> T sinpi(T x) { return timesSignOf(reduceHalfTurns(fabs(x)).sine(0) + 0, x); }
template <typename T> T cospi(T x) { return reduceHalfTurns(fabs(x)).sine(1) + 0; }
template <typename T> T tanpi(T x) { return sinpi(x) / cospi(x); }

EXPORT_REALS(cos);
EXPORT_REALS(cospi);
EXPORT_REALS(sin);
EXPORT_REALS(sincos);
EXPORT_REALS(sinpi);
EXPORT_REALS(tan);
EXPORT_REALS(tanpi);

} // namespace lanewise
