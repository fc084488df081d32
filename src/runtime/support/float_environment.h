#pragma once

#include <cstdint>

#include <fpu_control.h>
#include <xmmintrin.h>

namespace lanewise {

/// Gives the driver's own arithmetic the default modes while it lives, and then restores the
/// host's modes and exception flags.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    _mm_setcsr(_MM_MASK_MASK);
    // The C library takes the rounding mode for printing from the x87 unit.
    _FPU_GETCW(x87_);
    if (x87_ != _FPU_DEFAULT)
      setX87(_FPU_DEFAULT);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  DefaultFloatEnvironment &operator=(const DefaultFloatEnvironment &) = delete;
  ~DefaultFloatEnvironment() {
    if (x87_ != _FPU_DEFAULT)
      setX87(x87_);
    _mm_setcsr(sse_);
  }

private:
  static void setX87(fpu_control_t word) { _FPU_SETCW(word); }

  uint32_t sse_ = _mm_getcsr();
  fpu_control_t x87_ = 0;
};

} // namespace lanewise
