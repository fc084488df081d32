#pragma once

#include "runtime/cpu/code/kernel_call.h"
#include "runtime/cpu/tuning/work_estimate.h"
#include "runtime/host/thread_pool.h"

namespace lanewise {

/// Spreads groups over threads, in no order. Returns the time that the threads spent in the kernel,
/// summed. Throws CL_OUT_OF_RESOURCES if the calling thread has no memory to run them.
Nanoseconds runGroups(const KernelCall &call, uint64_t first, uint64_t end, SeatRange seats,
                      const Estimate &estimate);

} // namespace lanewise
