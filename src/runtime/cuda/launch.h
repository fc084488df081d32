#pragma once

#include "abi/targets.h"
#include "runtime/command.h"

namespace lanewise::nvidia {

/// It divides the global size.
Extent suggestLocalSize(const TargetInfo &target, const KernelManifest &kernel,
                        const Extent &global);

/// Waits for the compiler if no loaded variant suits the launch.
Ref<Launch> makeGpuLaunch(const LaunchRequest &request);

} // namespace lanewise::nvidia
