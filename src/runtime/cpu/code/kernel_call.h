// Calls compiled code from any thread: on a stack of ours, since the host's may be small, and in
// the kernel's floating-point mode, which the host never sees.
#pragma once

#include "abi/cpu_launch.h"
#include "runtime/support/clock.h"

namespace lanewise {

struct KernelCall {
  KernelEntry entry;
  const void *arguments;
  const LaunchContext *context;
  uint64_t scratchBytes;
  uint64_t controlRegister;
  uint32_t groupsPerVector;

  /// Returns false if there is no memory for this thread's stack and scratch.
  bool reserveMemory() const;
  // These need reserveMemory() to have succeeded on this thread.
  void run(uint64_t firstGroup, uint64_t endGroup) const;
  Nanoseconds timeRun(uint64_t firstGroup, uint64_t endGroup) const;
};

} // namespace lanewise
