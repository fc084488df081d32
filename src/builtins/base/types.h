// OpenCL C's type names, and the way in which a template becomes a built-in function.
#pragma once

#define GLOBAL __attribute__((opencl_global))
#define CONSTANT __attribute__((opencl_constant))

/// The compiler finds an explicit instance by the template's name and its one argument, which must
/// be the type of the built-in function's first parameter.
#define EXPORT(name, T) template decltype(name<T>) name<T>
#define EXPORT_REALS(name)                                                                         \
  EXPORT(name, float);                                                                             \
  EXPORT(name, double)

namespace lanewise {

using half = _Float16;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;

template <typename T, int Width> using Vector = T __attribute__((ext_vector_type(Width)));
using int4 = Vector<int, 4>;
using uint2 = Vector<uint, 2>;
using uint4 = Vector<uint, 4>;
using float2 = Vector<float, 2>;
using float3 = Vector<float, 3>;
using float4 = Vector<float, 4>;
using double2 = Vector<double, 2>;
using double3 = Vector<double, 3>;
using double4 = Vector<double, 4>;

template <int Bytes> struct IntegersOfSize;
template <> struct IntegersOfSize<1> {
  using Signed = char;
  using Unsigned = uchar;
};
template <> struct IntegersOfSize<2> {
  using Signed = short;
  using Unsigned = ushort;
};
template <> struct IntegersOfSize<4> {
  using Signed = int;
  using Unsigned = uint;
};
template <> struct IntegersOfSize<8> {
  using Signed = long;
  using Unsigned = ulong;
};

template <typename T> using Signed = typename IntegersOfSize<sizeof(T)>::Signed;
template <typename T> using Unsigned = typename IntegersOfSize<sizeof(T)>::Unsigned;

template <typename T> struct Identity {
  using Type = T;
};
/// For a parameter that takes no part in deducing T, so that a literal converts to T.
template <typename T> using Like = typename Identity<T>::Type;

template <typename To, typename From> To bitCast(From value) {
  return __builtin_bit_cast(To, value);
}

/// Unlike `?:`, evaluates both sides, so that no branch comes of it.
template <typename T> T choose(bool condition, T ifTrue, Like<T> ifFalse) {
  return condition ? ifTrue : ifFalse;
}

// Each is one instruction on x86, and gives x if either is NaN.
template <typename T> T min(T x, Like<T> y) { return choose(y < x, y, x); }
template <typename T> T max(T x, Like<T> y) { return choose(x < y, y, x); }

} // namespace lanewise
