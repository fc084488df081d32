// Spreads the groups of a launch over threads. Each function returns the time that the threads
// spent in the kernel, summed, and throws CL_OUT_OF_RESOURCES if some group could not run.
#pragma once

#include "runtime/cpu/kernel_call.h"
#include "runtime/cpu/thread_pool.h"
#include "runtime/support/clock.h"

namespace lanewise {

/// Work shorter than this is over before other threads could be of use.
inline constexpr Nanoseconds kSerialTime = 8 * kMicrosecond;

/// `estimate` is the time that one thread is expected to need.
Nanoseconds runGroups(const KernelCall &call, uint64_t first, uint64_t end, SeatRange seats,
                      std::optional<Nanoseconds> estimate);

/// Gives each group a thread of its own, so that groups can wait for each other.
Nanoseconds runGroupsTogether(const KernelCall &call, uint64_t groups);

} // namespace lanewise
