// Maths functions whose results are exact or correctly rounded.
#pragma once

#include "builtins/maths/exponents.h"

namespace lanewise {

// With a constant y, each of these is one instruction.
template <typename T> T fmax(T x, Like<T> y) { return choose(isNan(y), x, max(y, x)); }
template <typename T> T fmin(T x, Like<T> y) { return choose(isNan(y), x, min(y, x)); }

template <typename T> T maxmag(T x, T y) {
  return choose(fabs(x) > fabs(y), x, choose(fabs(y) > fabs(x), y, fmax(x, y)));
}

template <typename T> T minmag(T x, T y) {
  return choose(fabs(x) < fabs(y), x, choose(fabs(y) < fabs(x), y, fmin(x, y)));
}

template <typename T> T fdim(T x, T y) { return choose(x <= y, T(0), x - y); }

template <typename T> T fract(T x, T *whole) {
  *whole = floor(x);
  const T largestBelowOne = fromBits<T>(bitsOf(T(1)) - 1);
  const T fraction = min(T(x - floor(x)), largestBelowOne);
  return choose((x == 0) | isInfinite(x), copysign(T(0), x), fraction);
}

template <typename T> T modf(T x, T *whole) {
  *whole = trunc(x);
  return copysign(choose(isInfinite(x), T(0), x - trunc(x)), x);
}

/// Counts representable values from zero, so that denormals compare rightly even if they are
/// flushed.
template <typename T> Signed<T> rankOf(T x) {
  const Signed<T> magnitude = bitsOf(fabs(x));
  return choose(hasSignBit(x), Signed<T>(-magnitude), magnitude);
}

template <typename T> T nextafter(T x, T y) {
  const bool grows = (rankOf(y) < rankOf(x)) == hasSignBit(x);
  const T neighbour = fromBits<T>(bitsOf(x) + choose(grows, 1, -1));
  const T next = choose(rankOf(x) == 0, copysign(fromBits<T>(1), y), neighbour);
  return choose(isNan(x) | isNan(y), notANumber<T>(), choose(rankOf(x) == rankOf(y), y, next));
}

template <typename Code> struct RealOfSize;
template <> struct RealOfSize<ushort> {
  using Type = half;
};
template <> struct RealOfSize<uint> {
  using Type = float;
};
template <> struct RealOfSize<ulong> {
  using Type = double;
};

template <typename Code> typename RealOfSize<Unsigned<Code>>::Type nan(Code code) {
  using T = typename RealOfSize<Unsigned<Code>>::Type;
  return fromBits<T>((bitsOf(notANumber<T>()) | code) & ~signMask<T>());
}

template <typename T> struct Division {
  T quotient;
  T remainder;
};

/// For a quotient with bits to spare. Rounding can only make it one too large, and the fused
/// operation then still gives an exact remainder.
template <typename T> Division<T> divideOnce(T dividend, T divisor) {
  const T quotient = trunc(dividend / divisor);
  const T remainder = choose(dividend < divisor, dividend, fma(-quotient, divisor, dividend));
  // The sign of the remainder would be lost if it were a denormal and flushed.
  const T ifOvershot = fma(1 - quotient, divisor, dividend);
  const bool overshot = ifOvershot < divisor;
  return {choose(overshot, quotient - 1, quotient), choose(overshot, ifOvershot, remainder)};
}

/// Long division of magnitudes. Of the quotient, only the lowest seven bits are sure to be right.
template <typename T> Division<T> divideMagnitudes(T x, T y) {
  constexpr int bitsPerStep = fractionBits<T>() - 2;
  const bool isDefined = isFinite(x) & (fabs(y) > 0);
  T dividend = choose(isDefined, fabs(x), notANumber<T>());
  const T divisor = fabs(y);
  while (dividend > divisor * powerOfTwo<T>(bitsPerStep)) [[unlikely]] {
    const int shift = max(ilogb(dividend) - ilogb(divisor) - bitsPerStep, 7);
    dividend = divideOnce(dividend, ldexp(divisor, shift)).remainder;
  }
  return divideOnce(dividend, divisor);
}

template <typename T> T fmod(T x, T y) { return copysign(divideMagnitudes(x, y).remainder, x); }

template <typename T> T remquo(T x, T y, int *quotient) {
  const Division<T> division = divideMagnitudes(x, y);
  const int lowBits = int(lowBitsOf(division.quotient));
  const T doubled = 2 * division.remainder;
  const bool roundsUp = (doubled > fabs(y)) | ((doubled == fabs(y)) & (lowBits & 1));
  const int magnitude = choose(isNan(doubled), 0, (lowBits + roundsUp) & 127);
  *quotient = choose(hasSignBit(x) != hasSignBit(y), -magnitude, magnitude);
  return timesSignOf(choose(roundsUp, division.remainder - fabs(y), division.remainder), x);
}

template <typename T> T remainder(T x, T y) {
  int quotient;
  return remquo(x, y, &quotient);
}

EXPORT_REALS(ceil);
EXPORT_REALS(copysign);
EXPORT_REALS(fabs);
EXPORT_REALS(fdim);
EXPORT_REALS(floor);
EXPORT_REALS(fma);
EXPORT_REALS(fmax);
EXPORT_REALS(fmin);
EXPORT_REALS(fmod);
EXPORT_REALS(fract);
EXPORT_REALS(mad);
EXPORT_REALS(maxmag);
EXPORT_REALS(minmag);
EXPORT_REALS(modf);
EXPORT_REALS(nextafter);
EXPORT_REALS(remainder);
EXPORT_REALS(remquo);
EXPORT_REALS(rint);
EXPORT_REALS(round);
EXPORT_REALS(sqrt);
EXPORT_REALS(trunc);

// These cannot go through single precision, as other functions of halves do.
EXPORT(fma, half);
EXPORT(fract, half);
EXPORT(nextafter, half);

EXPORT(nan, ushort);
EXPORT(nan, uint);
EXPORT(nan, ulong);
// SPIR-V's integers have no sign, and its translator calls them signed.
EXPORT(nan, short);
EXPORT(nan, int);
EXPORT(nan, long);

} // namespace lanewise
