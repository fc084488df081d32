// What the specification calls the common functions.
#pragma once

#include "builtins/base/integer.h"
#include "builtins/maths/exact.h"

namespace lanewise {

template <typename T> T clamp(T x, Like<T> low, Like<T> high) {
  if constexpr (__is_floating_point(T))
    return fmin(fmax(x, low), high);
  else
    return min(max(x, low), high);
}

template <typename T> T degrees(T x) { return x * T(57.295779513082320877); }
template <typename T> T radians(T x) { return x * T(0.017453292519943295769); }
template <typename T> T mix(T x, T y, T share) { return mad(y - x, share, x); }
template <typename T> T step(T edge, T x) { return choose(x < edge, T(0), 1); }

template <typename T> T smoothstep(T lowEdge, T highEdge, T x) {
  const T t = clamp((x - lowEdge) / (highEdge - lowEdge), 0, 1);
  return t * t * mad(t, -2, 3);
}

template <typename T> T sign(T x) {
  return choose(isNan(x), T(0), choose(x == 0, x, copysign(T(1), x)));
}

EXPORT_INTEGERS(clamp);
EXPORT_REALS(clamp);
EXPORT_REALS(degrees);
EXPORT_REALS(max);
EXPORT_REALS(min);
EXPORT_REALS(mix);
EXPORT_REALS(radians);
EXPORT_REALS(sign);
EXPORT_REALS(smoothstep);
EXPORT_REALS(step);

} // namespace lanewise
