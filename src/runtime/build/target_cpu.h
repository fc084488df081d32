#pragma once

#include <cstdint>
#include <string>

namespace lanewise {

struct TargetCpu {
  /// LLVM's name, or empty for this machine's CPU.
  std::string name;
  /// Work-items on one vector, and so in a full sub-group.
  uint32_t lanes = 1;
};

/// The CPU that LANEWISE_CPU names. If the compiler does not know it, or this machine cannot run
/// its code, that is reported once and the setting is ignored.
const TargetCpu &targetCpu();
/// The same for code that is only written out, which this machine need not be able to run.
TargetCpu targetCpuForListing();

} // namespace lanewise
