// Integer functions, with those of cl_khr_extended_bit_ops.
#pragma once

#include "builtins/base/types.h"

namespace lanewise {

template <typename T> constexpr uint bitCount() { return 8 * sizeof(T); }
template <typename T> constexpr bool isSigned() { return T(-1) < 0; }
template <typename T> constexpr T highest() { return T(Unsigned<T>(-1) >> isSigned<T>()); }
template <typename T> constexpr T lowest() { return T(~highest<T>()); }

template <typename T> struct DoubleWidth;
template <> struct DoubleWidth<char> {
  using Type = short;
};
template <> struct DoubleWidth<uchar> {
  using Type = ushort;
};
template <> struct DoubleWidth<short> {
  using Type = int;
};
template <> struct DoubleWidth<ushort> {
  using Type = uint;
};
template <> struct DoubleWidth<int> {
  using Type = long;
};
template <> struct DoubleWidth<uint> {
  using Type = ulong;
};
template <typename T> using Wide = typename DoubleWidth<T>::Type;

// Arithmetic that wraps, also where C++ would promote to int and overflow.
template <typename T> T wrappingSum(T x, T y) { return T(Unsigned<T>(x) + Unsigned<T>(y)); }
template <typename T> T wrappingProduct(T x, T y) {
  return T(1U * Unsigned<T>(x) * Unsigned<T>(y));
}

template <typename T> Unsigned<T> abs_diff(T x, T y) {
  return Unsigned<T>(max(x, y)) - Unsigned<T>(min(x, y));
}

template <typename T> Unsigned<T> abs(T x) {
  if constexpr (isSigned<T>())
    return __builtin_elementwise_abs(x);
  else
    return x;
}

template <typename T> T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }
template <typename T> T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }
template <typename T> T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
template <typename T> T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
template <typename T> T clz(T x) { return __builtin_clzg(Unsigned<T>(x), int(bitCount<T>())); }
template <typename T> T ctz(T x) { return __builtin_ctzg(Unsigned<T>(x), int(bitCount<T>())); }
template <typename T> T popcount(T x) { return __builtin_elementwise_popcount(x); }
template <typename T> T rotate(T x, T count) { return __builtin_elementwise_fshl(x, x, count); }
template <typename T> T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }
template <typename T> T mul24(T x, T y) { return wrappingProduct(x, y); }
template <typename T> T mad24(T x, T y, T z) { return wrappingSum(mul24(x, y), z); }

template <typename T> Wide<T> upsample(T high, Unsigned<T> low) {
  return Wide<T>(Unsigned<Wide<T>>(high) << bitCount<T>() | low);
}

template <typename T> T mul_hi(T x, T y) {
  if constexpr (sizeof(T) < 8) {
    return T(Wide<T>(x) * Wide<T>(y) >> bitCount<T>());
  } else if constexpr (isSigned<T>()) {
    return T(mul_hi(ulong(x), ulong(y)) - ulong(x >> 63 & y) - ulong(y >> 63 & x));
  } else {
    // Vector units multiply 32-bit halves. LLVM would turn the usual way of adding up the carries
    // back into a 128-bit product, which is computed lane by lane.
    const ulong xLow = uint(x), yLow = uint(y), xHigh = x >> 32, yHigh = y >> 32;
    return xHigh * yHigh + (hadd(xHigh * yLow + (xLow * yLow >> 32), xLow * yHigh) >> 31);
  }
}

template <typename T> T mad_hi(T x, T y, T z) { return wrappingSum(mul_hi(x, y), z); }

template <typename T> T mad_sat(T x, T y, T z) {
  if constexpr (sizeof(T) < 8) {
    return T(min(max(Wide<T>(Wide<T>(x) * y + z), lowest<T>()), highest<T>()));
  } else {
    const auto signOf = [](T value) { return isSigned<T>() ? T(long(value) >> 63) : T(0); };
    const T low = wrappingSum(wrappingProduct(x, y), z);
    const T high = mul_hi(x, y) + signOf(z) + (ulong(low) < ulong(z));
    return choose(high == signOf(low), low, highest<T>() ^ signOf(high));
  }
}

template <typename T> Unsigned<T> lowMask(uint count) {
  return choose(count < bitCount<T>(), Unsigned<T>((Unsigned<T>(1) << count % bitCount<T>()) - 1),
                -1);
}

// A field without bits may start at the type's width, by which C++ cannot shift.
template <typename T> T bitfield_insert(T base, T insert, uint offset, uint count) {
  offset %= bitCount<T>();
  const Unsigned<T> mask = lowMask<T>(count) << offset;
  return T((base & ~mask) | (Unsigned<T>(insert) << offset & mask));
}

template <typename T> Unsigned<T> bitfield_extract_unsigned(T base, uint offset, uint count) {
  return Unsigned<T>(base) >> offset % bitCount<T>() & lowMask<T>(count);
}

template <typename T> Signed<T> bitfield_extract_signed(T base, uint offset, uint count) {
  const Unsigned<T> signBit = lowMask<T>(count) ^ lowMask<T>(count) >> 1;
  return Signed<T>((bitfield_extract_unsigned(base, offset, count) ^ signBit) - signBit);
}

#define EXPORT_NARROW_INTEGERS(name)                                                               \
  EXPORT(name, char);                                                                              \
  EXPORT(name, uchar);                                                                             \
  EXPORT(name, short);                                                                             \
  EXPORT(name, ushort);                                                                            \
  EXPORT(name, int);                                                                               \
  EXPORT(name, uint)
#define EXPORT_INTEGERS(name)                                                                      \
  EXPORT_NARROW_INTEGERS(name);                                                                    \
  EXPORT(name, long);                                                                              \
  EXPORT(name, ulong)

EXPORT_INTEGERS(abs);
EXPORT_INTEGERS(abs_diff);
EXPORT_INTEGERS(add_sat);
EXPORT_INTEGERS(bit_reverse);
EXPORT_INTEGERS(bitfield_extract_signed);
EXPORT_INTEGERS(bitfield_extract_unsigned);
EXPORT_INTEGERS(bitfield_insert);
EXPORT_INTEGERS(clz);
EXPORT_INTEGERS(ctz);
EXPORT_INTEGERS(hadd);
EXPORT_INTEGERS(mad_hi);
EXPORT_INTEGERS(mad_sat);
EXPORT_INTEGERS(max);
EXPORT_INTEGERS(min);
EXPORT_INTEGERS(mul_hi);
EXPORT_INTEGERS(popcount);
EXPORT_INTEGERS(rhadd);
EXPORT_INTEGERS(rotate);
EXPORT_INTEGERS(sub_sat);
EXPORT_NARROW_INTEGERS(upsample);
EXPORT(mad24, int);
EXPORT(mad24, uint);
EXPORT(mul24, int);
EXPORT(mul24, uint);

} // namespace lanewise
