// Runs groups that may wait for each other. The results and errors are those of runGroups().
#pragma once

#include "runtime/cpu/code/kernel_call.h"
#include "runtime/host/thread_pool.h"

namespace lanewise {

/// Hands out groups one by one and in order, so the lowest unfinished one is always running. If the
/// launch stalls while the pool is busy elsewhere, new threads make up the number of `seats`.
Nanoseconds runGroupsInOrder(const KernelCall &call, uint64_t groups, SeatRange seats);

/// Gives each group a thread of its own, or runs none.
Nanoseconds runGroupsTogether(const KernelCall &call, uint64_t groups);

/// RuntimeCalls::stall.
void onStall();

} // namespace lanewise
