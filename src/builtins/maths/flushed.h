// The flushed_* forms, which replace functions in kernels that flush denormals.
#pragma once

#include "builtins/maths/exact.h"

namespace lanewise {

/// A comparison takes a denormal for zero, but choosing an operand passes its bits on unchanged.
template <typename T> T flushDenormal(T x) {
  const bool isDenormal = (bitsOf(x) & bitsOf(infinity<T>())) == 0;
  return fromBits<T>(choose(isDenormal, Unsigned<T>(bitsOf(x) & signMask<T>()), bitsOf(x)));
}

template <typename T> T flushed_fmax(T x, T y) { return flushDenormal(fmax(x, y)); }
template <typename T> T flushed_fmin(T x, T y) { return flushDenormal(fmin(x, y)); }
template <typename T> T flushed_maxmag(T x, T y) { return flushDenormal(maxmag(x, y)); }
template <typename T> T flushed_minmag(T x, T y) { return flushDenormal(minmag(x, y)); }

/// The remainder decides how the quotient rounds, so a tiny one is scaled out of the denormals.
template <typename T> T flushed_remquo(T x, T y, int *quotient) {
  constexpr int shift = fractionBits<T>() + 1;
  T scaledX = x;
  T scaledY = y;
  T unit = 1;
  if (fabs(y) < smallestNormal<T>() * powerOfTwo<T>(shift)) [[unlikely]] {
    scaledY = y * powerOfTwo<T>(shift);
    // Whole multiples of the scaled divisor change neither result, and x would overflow with them.
    scaledX = fmod(x, scaledY) * powerOfTwo<T>(shift);
    unit = powerOfTwo<T>(-shift);
  }
  return flushDenormal(remquo(scaledX, scaledY, quotient) * unit);
}

template <typename T> T flushed_remainder(T x, T y) {
  int quotient;
  return flushed_remquo(x, y, &quotient);
}

EXPORT_REALS(flushed_fmax);
EXPORT_REALS(flushed_fmin);
EXPORT_REALS(flushed_maxmag);
EXPORT_REALS(flushed_minmag);
EXPORT_REALS(flushed_remainder);
EXPORT_REALS(flushed_remquo);

} // namespace lanewise
