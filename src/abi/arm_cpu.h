// How the driver tells the compiler of an AArch64 machine. Only a process itself can know its SVE
// length, and the compiler may run on another architecture.
#pragma once

#include <string_view>

namespace lanewise {

/// Stands for the machine's model, and is followed by its features as LLVM names them, such as
/// "aarch64+lse+sve256".
inline constexpr std::string_view kArmHost = "aarch64";
/// Followed by the vectors' length in bits.
inline constexpr std::string_view kSveFeature = "sve";

} // namespace lanewise
