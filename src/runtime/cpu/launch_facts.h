#pragma once

#include "abi/cpu_launch.h"
#include "abi/manifest.h"

#include <cstddef>
#include <span>

namespace lanewise {

/// The memory that a buffer or image argument reaches.
struct MemoryExtent {
  static constexpr uint64_t kUnknown = UINT64_MAX;

  /// Null for a null pointer, and for arguments of other kinds.
  const std::byte *start = nullptr;
  /// kUnknown for a pointer into memory that the driver did not allocate.
  uint64_t bytes = 0;
};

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
