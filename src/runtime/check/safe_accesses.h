#pragma once

#include "abi/check.h"
#include "runtime/cpu/launch_facts.h"

namespace lanewise {

/// The checked accesses that stay within their objects in this launch, whatever memory holds. In
/// ascending order, numbered as RangeProgram::margins.
std::vector<uint32_t> findSafeAccesses(const RangeProgram &program, const KernelManifest &kernel,
                                       const LaunchFacts &launch,
                                       std::span<const ArgumentBounds> bounds);

} // namespace lanewise
