#pragma once

#include "abi/cpu_launch.h"
#include "abi/manifest.h"
#include "runtime/support/box.h"

namespace lanewise {

/// What a launch has shown, for choosing its variant.
struct LaunchFacts {
  const LaunchContext &context;
  /// The argument block.
  const std::byte *arguments;
  /// One for each argument.
  std::span<const MemoryExtent> extents;
  /// In checked mode, as VariantKey::safeAccesses.
  std::span<const uint32_t> safeAccesses;
};

} // namespace lanewise
