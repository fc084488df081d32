// Splits an angle into quarter turns and a remainder of at most about pi/4.
#pragma once

#include "builtins/base/integer.h"
#include "builtins/maths/polynomials.h"

namespace lanewise {

template <typename T> struct ReducedAngle {
  /// Only the lowest two bits have a meaning.
  Unsigned<T> quarterTurns;
  T remainder;

  T sineOfRemainder() const {
    const T square = remainder * remainder;
    return fma(remainder * square, sinTail(square), remainder);
  }

  T cosineOfRemainder() const {
    const T square = remainder * remainder;
    return fma(square, cosTail(square), 1);
  }

  /// The sine of the angle plus a number of quarter turns: 1 gives the cosine.
  T sine(uint extraQuarterTurns) const {
    const Unsigned<T> turns = quarterTurns + extraQuarterTurns;
    return flipSign(choose(turns & 1, cosineOfRemainder(), sineOfRemainder()),
                    turns << (8 * sizeof(T) - 2));
  }
};

/// Past this, three parts of pi/2 are too few. NaN counts as huge.
template <typename T> bool isHugeAngle(T magnitude) {
  return !(magnitude < byPrecision<T>(0x1p18f, 0x1p40));
}

template <typename T> ReducedAngle<T> reduceAngle(T magnitude) {
  const T n = rint(magnitude * (2 * inversePi<T>()));
  const T piLowest = byPrecision<T>(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109);
  const T remainder =
      fma(n, -piLowest / 2, fma(n, -piLow<T>() / 2, fma(n, -pi<T>() / 2, magnitude)));
  return {lowBitsOf(n), remainder};
}

/// For the angle pi times `magnitude`. Only the final product is inexact.
template <typename T> ReducedAngle<T> reduceHalfTurns(T magnitude) {
  const T withinTurn = fma(floor(magnitude / 2), -2, magnitude);
  const T n = rint(2 * withinTurn);
  const T remainder = fma(n, -0.5, withinTurn);
  return {lowBitsOf(n), fma(remainder, pi<T>(), remainder * piLow<T>())};
}

/// The bits of 2/pi, after a word of zeros.
CONSTANT const ulong kTwoOverPi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/// The 64 bits that start at this position in the table.
inline ulong twoOverPiFrom(int position) {
  const int shift = position & 63;
  return kTwoOverPi[position / 64] << shift | kTwoOverPi[position / 64 + 1] >> 1 >> (63 - shift);
}

/// Payne and Hanek's method. The angle is an integer times 2^e, so only a window of the bits of
/// 2/pi matters: earlier ones add whole turns, and later ones next to nothing.
template <typename T> ReducedAngle<T> reduceHugeAngle(T magnitude) {
  const Unsigned<T> leadingOne = Unsigned<T>(1) << fractionBits<T>();
  const ulong integer = (bitsOf(magnitude) & (leadingOne - 1)) | leadingOne;
  const int exponent =
      int(bitsOf(magnitude) >> fractionBits<T>()) - exponentBias<T>() - fractionBits<T>();
  const int window = 64 + exponent - 2;

  // Quarter turns in fixed point, with 2 bits before the point and 126 after.
  const ulong middle = twoOverPiFrom(window + 64);
  const ulong carried = mul_hi(integer, twoOverPiFrom(window + 128));
  const ulong low = integer * middle + carried;
  const ulong high = integer * twoOverPiFrom(window) + mul_hi(integer, middle) + (low < carried);

  // Read as signed, the fraction is the distance to the nearest quarter turn.
  const long fraction = long(high << 2 | low >> 62);
  const T leading = T(fraction >> 1);
  const T trailing = T(fraction - 2 * long(leading)) + T(low << 2) * T(0x1p-64);
  const Extended<T> remainder = times(Extended<T>{leading * T(0x1p-63), trailing * T(0x1p-64)},
                                      Extended<T>{pi<T>() / 2, piLow<T>() / 2});
  return {Unsigned<T>((high >> 62) + (fraction < 0)),
          choose(isFinite(magnitude), remainder.high + remainder.low, notANumber<T>())};
}

} // namespace lanewise
