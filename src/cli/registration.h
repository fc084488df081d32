// Whether an OpenCL program, started in this environment, would find Lanewise.
#pragma once

#include <string>

namespace lanewise::cli {

struct Registration {
  /// The library that the loader opened as Lanewise; empty if it found none.
  std::string library;
  /// Otherwise, why not.
  std::string cause;
};

/// Call this before selectDriver(), and before any thread starts.
Registration examineRegistration();

} // namespace lanewise::cli
