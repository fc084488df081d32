// Whether an OpenCL program, started in this environment, would find Lanewise.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lanewise::cli {

inline constexpr const char *kSystemVendors = "/etc/OpenCL/vendors";

/// Where the loader of the active conda environment looks; empty outside one.
std::filesystem::path condaVendors();

struct Registration {
  /// Whose loader this is: "system", "conda" or "PyOpenCL".
  std::string owner;
  /// The library that the loader opened as Lanewise; empty if it found none.
  std::string library;
  /// Otherwise, why not.
  std::string cause;
};

/// For the system's loader, and then for each other that is installed. Call this before any thread
/// starts.
std::vector<Registration> examineRegistrations();

} // namespace lanewise::cli
