// An AArch64 CPU, as far as it affects our code.
#pragma once

#include <llvm/Support/Error.h>

#include <set>
#include <string>

namespace lanewise {

struct ArmCpu {
  /// The model that code is tuned for.
  std::string model;
  /// As LLVM names them. Only those that the driver also asks its machine for are ever used.
  std::set<std::string> features;
  /// Zero without SVE.
  unsigned sveBits = 0;

  /// Something that it has and `machine` lacks, or else empty.
  std::string missingFrom(const ArmCpu &machine) const;
};

/// Whether this starts with LLVM's name for an AArch64 CPU, or with kArmHost.
bool namesArmCpu(llvm::StringRef text);

/// Of such a name and any features, as in "neoverse-v1+sve512" or "a64fx+nosve".
llvm::Expected<ArmCpu> parseArmCpu(llvm::StringRef text);

} // namespace lanewise
