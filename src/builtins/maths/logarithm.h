// With x = 2^e (1 + f), each logarithm is a multiple of e plus log(1 + f).
#pragma once

#include "builtins/maths/exponents.h"
#include "builtins/maths/polynomials.h"

namespace lanewise {

/// addend + log(1 + f) - f, through log(1 + f) = 2 atanh(s) with s = f / (2 + f).
template <typename T> T addLogExcessByDivision(T addend, T f) {
  const T s = f / (2 + f);
  const T square = s * s;
  return fma(s, fma(square + square, atanhTail(square), -f), addend);
}

/// addend + log(1 + f) - f. Single precision needs so few terms that a division does not pay.
template <typename T> T addLogExcess(Like<T> addend, T f) {
  if constexpr (isSingle<T>())
    return fma(f * f, logTail(f), addend);
  else
    return addLogExcessByDivision(addend, f);
}

template <typename T> T log(T x) {
  const auto [mantissa, exponent] = splitAroundOne(x);
  return fma(exponent, ln2<T>(), addLogExcess(mantissa - 1, mantissa - 1));
}

template <typename T> T logInBase(T x, T logOfTwo, T logOfE) {
  const auto [mantissa, exponent] = splitAroundOne(x);
  const T f = mantissa - 1;
  return fma(exponent, logOfTwo, fma(f, logOfE, addLogExcess(-0.0, f) * logOfE));
}

template <typename T> T log2(T x) { return logInBase(x, T(1), log2OfE<T>()); }

template <typename T> T log10(T x) {
  return logInBase(x, T(0x1.34413509f79ffp-2), T(0x1.bcb7b1526e50ep-2));
}

template <typename T> T log1p(T x) {
  const T sum = 1 + x;
  const auto [mantissa, exponent] = splitAroundOne(sum);
  // What rounding the sum took from its logarithm; NaN if the sum is zero or infinite.
  const T lost = (x - (sum - 1)) / sum;
  const T small = fma(exponent, splitLn2<T>().low, choose(isNan(lost), T(0), lost));
  const T f = mantissa - 1;
  return copysign(fma(exponent, splitLn2<T>().high, f + addLogExcessByDivision(small, f)), x);
}

/// 2 atanh(s) - 2s. Double precision needs the leading term to more bits than a double has.
template <typename T> Extended<T> doubledAtanhExcess(T s) {
  const Extended<T> square = exactProduct(s, s);
  const T z = square.high;
  if constexpr (isSingle<T>()) {
    return {(s + s) * z * atanhTail(z), -0.0f};
  } else {
    const Extended<T> cube = times(square, s + s);
    const Extended<T> leading =
        times(cube, Extended<T>{0x1.5555555555555p-2, 0x1.5555555555555p-56});
    return {leading.high, fma(cube.high * z, atanhFarTail(z), leading.low)};
  }
}

/// For a positive, finite x. Precise enough to be the exponent of any finite result.
template <typename T> Extended<T> extendedLog(T x) {
  const auto [mantissa, exponent] = splitAroundOne(x);
  const T f = mantissa - 1;
  const T inverse = 1 / (mantissa + 1);
  const T s = f * inverse;
  const T sError = fma(-s, f, f - (s + s)) * inverse;
  // The derivative of 2 atanh(s) is 2 / (1 - s^2).
  const T slope = isSingle<T>() ? horner(s * s, T(2), T(2)) : horner(s * s, T(2), T(2), T(2));

  const Extended<T> excess = doubledAtanhExcess(s);
  const Extended<T> linear = exactSum(exponent * splitLn2<T>().high, s + s);
  const Extended<T> sum = exactSum(linear.high, excess.high);
  const T low = fma(exponent, splitLn2<T>().low, fma(sError, slope, linear.low + sum.low));
  return exactSum(sum.high, low + excess.low);
}

EXPORT_REALS(log);
EXPORT_REALS(log2);
EXPORT_REALS(log10);
EXPORT_REALS(log1p);

} // namespace lanewise
