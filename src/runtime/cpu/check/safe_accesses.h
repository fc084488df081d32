#pragma once

#include "abi/check.h"
#include "runtime/cpu/check/value_range.h"
#include "runtime/cpu/code/launch_facts.h"

#include <memory>

namespace lanewise {

/// For one kernel. It remembers its latest answer, since most launches repeat the one before.
class SafeAccessFinder {
public:
  /// The checked accesses that stay within their objects in this launch, whatever memory holds. In
  /// ascending order, numbered as RangeProgram::margins.
  std::vector<uint32_t> find(const RangeProgram &program, const KernelManifest &kernel,
                             const LaunchFacts &launch, std::span<const ArgumentBounds> bounds);

private:
  struct Answer {
    const RangeProgram *program;
    std::vector<ValueRange> inputs;
    std::vector<uint32_t> safe;
  };

  /// Under Lock::VariantChoice.
  std::shared_ptr<const Answer> latest_;
};

} // namespace lanewise
