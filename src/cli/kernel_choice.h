#pragma once

#include "abi/manifest.h"

namespace lanewise::cli {

/// The kernels that an application would see, or only the one named. Throws Error if that is none.
std::vector<KernelManifest> chooseKernels(const ProgramManifest &program, const std::string &name);

/// As above, but without a name the program must have only one.
KernelManifest chooseKernel(const ProgramManifest &program, const std::string &name);

} // namespace lanewise::cli
