#pragma once

#include <cstdint>

namespace lanewise {

enum class Rounding : uint8_t { Nearest, Up, Down, Zero };
enum class Denormals : uint8_t { Flush, FlushResults, FlushOperands, Keep };

struct PrecisionMode {
  Rounding rounding = Rounding::Nearest;
  Denormals denormals = Denormals::Keep;
  bool operator==(const PrecisionMode &) const = default;
};

/// How a kernel rounds and what it does with denormals. The runtime applies it around a launch.
struct FloatMode {
  PrecisionMode f32;
  PrecisionMode f64;
  bool roundsToNearest() const {
    return f32.rounding == Rounding::Nearest && f64.rounding == Rounding::Nearest;
  }
  bool operator==(const FloatMode &) const = default;
};

} // namespace lanewise
