// Geometric functions and hypot. V is a scalar or a vector of up to four components.
#pragma once

#include "builtins/maths/power.h"

namespace lanewise {

template <typename V> struct Shape {
  using Element = V;
  static constexpr int width() { return 1; }
};
template <typename T, int Width> struct Shape<Vector<T, Width>> {
  using Element = T;
  static constexpr int width() { return Width; }
};
template <typename V> using Element = typename Shape<V>::Element;

template <typename V> Element<V> component(V v, int index) {
  if constexpr (Shape<V>::width() == 1)
    return v;
  else
    return v[index];
}

template <typename V> Element<V> dot(V x, V y) {
  Element<V> sum = component(x, 0) * component(y, 0);
  for (int index = 1; index < Shape<V>::width(); ++index)
    sum = mad(component(x, index), component(y, index), sum);
  return sum;
}

/// Not fused, so that the product of a vector with itself is exactly zero.
template <typename V> V cross(V x, V y) {
  V product = 0;
  product.xyz = x.yzx * y.zxy - x.zxy * y.yzx;
  return product;
}

template <typename V> bool hasInfinity(V v) {
  bool found = false;
  for (int index = 0; index < Shape<V>::width(); ++index)
    found |= isInfinite(component(v, index));
  return found;
}

/// Whether a sum of squares has overflowed, or lost bits to underflow.
template <typename T> bool isOutOfRange(T squares) {
  return !(squares >= smallestNormal<T>() * powerOfTwo<T>(fractionBits<T>())) |
         (squares == infinity<T>());
}

/// A factor for the components that brings the sum of their squares into range. A long vector stays
/// longer than 1, so that no component underflows which normalising would keep.
template <typename V> Element<V> rangeFactor(V v) {
  using T = Element<V>;
  const T large = byPrecision<T>(0x1p100f, 0x1p700);
  const V shrunk = v * (1 / large);
  const T ifLong = choose(dot(shrunk, shrunk) >= 1, 1 / large, byPrecision<T>(0x1p-63f, 0x1p-511));
  return choose(dot(v, v) < 1, large, ifLong);
}

template <typename V> Element<V> fast_length(V v) { return sqrt(dot(v, v)); }

template <typename V> Element<V> length(V v) {
  using T = Element<V>;
  if constexpr (Shape<V>::width() == 1)
    return fabs(v);
  const T squares = dot(v, v);
  T result = sqrt(squares);
  if (isOutOfRange(squares)) [[unlikely]] {
    const T rescaled = fast_length(v * rangeFactor(v)) / rangeFactor(v);
    result = choose(hasInfinity(v), infinity<T>(), rescaled);
  }
  return result;
}

template <typename V> V normalize(V v) {
  using T = Element<V>;
  if constexpr (Shape<V>::width() == 1) {
    return choose((v == 0) | isNan(v), v, copysign(T(1), v));
  } else {
    T squares = dot(v, v);
    if (isOutOfRange(squares)) [[unlikely]] {
      const T factor = choose(hasInfinity(v), T(0), rangeFactor(v));
      for (int index = 0; index < Shape<V>::width(); ++index) {
        const T x = v[index];
        v[index] = choose(isInfinite(x), copysign(T(1), x), x * factor);
      }
      squares = max(dot(v, v), smallestNormal<T>());
    }
    return v * rsqrt(squares);
  }
}

template <typename V> V fast_normalize(V v) {
  const Element<V> squares = dot(v, v);
  return v * choose(squares == 0, Element<V>(1), rsqrt(squares));
}

template <typename V> Element<V> distance(V x, V y) { return length(x - y); }
template <typename V> Element<V> fast_distance(V x, V y) { return fast_length(x - y); }
template <typename T> T hypot(T x, T y) { return length(Vector<T, 2>{x, y}); }

#define EXPORT_POINTS(name, T)                                                                     \
  EXPORT(name, T);                                                                                 \
  EXPORT(name, T##2);                                                                              \
  EXPORT(name, T##3);                                                                              \
  EXPORT(name, T##4)

EXPORT(cross, float3);
EXPORT(cross, float4);
EXPORT(cross, double3);
EXPORT(cross, double4);
EXPORT_POINTS(distance, float);
EXPORT_POINTS(distance, double);
EXPORT_POINTS(dot, float);
EXPORT_POINTS(dot, double);
EXPORT_POINTS(fast_distance, float);
EXPORT_POINTS(fast_length, float);
EXPORT_POINTS(fast_normalize, float);
EXPORT_POINTS(length, float);
EXPORT_POINTS(length, double);
EXPORT_POINTS(normalize, float);
EXPORT_POINTS(normalize, double);
EXPORT_REALS(hypot);

} // namespace lanewise
