#pragma once

#include "runtime/support/opencl.h"

#include <exception>
#include <new>

namespace lanewise {

/// Carries an OpenCL error code to the entry point, which returns it.
struct ClError : std::exception {
  explicit ClError(cl_int code) : code(code) {}
  cl_int code;
};

[[noreturn]] inline void fail(cl_int code) { throw ClError(code); }

inline void require(bool condition, cl_int code) {
  if (!condition) [[unlikely]]
    fail(code);
}

/// Runs `action` and turns its outcome into an error code, so that no exception reaches the host.
template <typename Action> cl_int guarded(const Action &action) {
  try {
    action();
    return CL_SUCCESS;
  } catch (const ClError &error) {
    return error.code;
  } catch (const std::exception &) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

} // namespace lanewise
