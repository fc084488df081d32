#pragma once

#include "runtime/command.h"

namespace lanewise::nvidia {

inline constexpr uint32_t kWarpItems = 32;
inline constexpr uint64_t kMaxGroupDepth = 64;

/// It divides the global size.
Extent suggestLocalSize(const KernelManifest &kernel, const Extent &global);

/// Waits for the compiler if no loaded variant suits the launch.
Ref<Launch> makeGpuLaunch(const LaunchRequest &request);

} // namespace lanewise::nvidia
