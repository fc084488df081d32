#pragma once

#include "runtime/command.h"

namespace lanewise {

/// Waits for the compiler if no loaded variant suits the launch.
Ref<Launch> makeCpuLaunch(const LaunchRequest &request, SeatRange seats);

} // namespace lanewise
