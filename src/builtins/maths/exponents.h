// Taking numbers apart into mantissa and exponent, and putting them together.
#pragma once

#include "builtins/maths/real.h"

namespace lanewise {

// Instructions of x86, all but the last from AVX-512: see compiler/x86/vector_operations.h.
#define MACHINE_OPERATION(symbol)                                                                  \
  __asm("__lanewise_machine_" symbol) __attribute__((const, nothrow))
float machineScale(float, float) MACHINE_OPERATION("scale_float");
double machineScale(double, double) MACHINE_OPERATION("scale_double");
float machineExponent(float) MACHINE_OPERATION("exponent_float");
double machineExponent(double) MACHINE_OPERATION("exponent_double");
float machineMantissa(float) MACHINE_OPERATION("mantissa_float");
double machineMantissa(double) MACHINE_OPERATION("mantissa_double");
/// To at least 14 bits. Arm has it too.
float machineRsqrtEstimate(float) MACHINE_OPERATION("rsqrt_estimate_float");
/// To 12 bits. It takes a denormal for zero.
float machineRoughRsqrt(float) MACHINE_OPERATION("rough_rsqrt_float");

template <typename T> constexpr int scaleLimit() { return 2 * exponentBias<T>() - 8; }

/// x 2^n, rounded once, for x near 1 and a whole n of magnitude up to scaleLimit.
template <typename T> T scale(T x, T n) {
  if constexpr (LANEWISE_AVX512)
    return machineScale(x, n);
  const Unsigned<T> exponent = lowBitsOf(n);
  const Unsigned<T> firstHalf = exponent >> 1;
  return x * fromBits<T>((firstHalf << fractionBits<T>()) + bitsOf(T(1))) *
         fromBits<T>(((exponent - firstHalf) << fractionBits<T>()) + bitsOf(T(1)));
}

template <typename T, typename Exponent> struct Parts {
  T mantissa;
  Exponent exponent;
};

/// For a positive, finite x. The mantissa lies in [lowest, 2 lowest), and `lowest` in [1/2, 1].
template <typename T> Parts<T, int> splitFrom(T x, Like<T> lowest) {
  // Multiplying a denormal would give zero in a kernel that flushes them.
  constexpr int denormalShift = exponentBias<T>() - 1;
  const T shifted = fromBits<T>(bitsOf(x) | bitsOf(T(1))) - 1;
  const bool isDenormal = x < smallestNormal<T>();
  const Unsigned<T> bits = bitsOf(choose(isDenormal, shifted, x));
  const Unsigned<T> excess = (bits - bitsOf(lowest)) >> fractionBits<T>() << fractionBits<T>();
  // Many vector units cannot shift 64-bit numbers arithmetically.
  constexpr int lowBits = 8 * sizeof(T) - 32;
  const int exponent = int(excess >> lowBits) >> (fractionBits<T>() - lowBits);
  return {fromBits<T>(bits - excess), exponent - choose(isDenormal, denormalShift, 0)};
}

/// A mantissa in [3/4, 3/2). The exponent of zero is minus infinity and that of infinity is
/// infinity. For a negative number or NaN, one of the parts is NaN.
template <typename T> Parts<T, T> splitAroundOne(T x) {
  if constexpr (LANEWISE_AVX512) {
    const T mantissa = machineMantissa(x);
    return {mantissa, machineExponent(x) - machineExponent(mantissa)};
  }
  const Parts<T, int> parts = splitFrom(x, 0.75);
  const T ifPositive = choose(x < infinity<T>(), T(parts.exponent), x);
  const T otherwise = choose(x == 0, -infinity<T>(), notANumber<T>());
  return {parts.mantissa, choose(x > 0, ifPositive, otherwise)};
}

/// True for denormals, even where comparisons take them for zero.
template <typename T> bool isFiniteNonZero(T x) {
  return bitsOf(fabs(x)) - 1 < bitsOf(infinity<T>()) - 1;
}

template <typename T> T frexp(T x, int *exponent) {
  const Parts<T, int> parts = splitFrom(fabs(x), 0.5);
  *exponent = choose(isFiniteNonZero(x), parts.exponent, 0);
  return choose(isFiniteNonZero(x), copysign(parts.mantissa, x), x);
}

template <typename T> T ldexp(T x, int n) {
  if constexpr (LANEWISE_AVX512)
    return machineScale(x, T(n));
  int exponent;
  const T mantissa = frexp(x, &exponent);
  const int sum = exponent + limitMagnitude(n, 2 * scaleLimit<T>());
  return scale(mantissa, T(limitMagnitude(sum, scaleLimit<T>())));
}

template <typename T> int ilogb(T x) {
  const int special = choose(x == 0, -__INT_MAX__ - 1, __INT_MAX__);
  return choose(isFiniteNonZero(x), splitFrom(fabs(x), 1).exponent, special);
}

template <typename T> T logb(T x) {
  if constexpr (LANEWISE_AVX512)
    return machineExponent(x);
  const T special = choose(x == 0, -infinity<T>(), fabs(x));
  return choose(isFiniteNonZero(x), T(splitFrom(fabs(x), 1).exponent), special);
}

EXPORT_REALS(frexp);
EXPORT_REALS(ldexp);
EXPORT_REALS(ilogb);
EXPORT_REALS(logb);

} // namespace lanewise
