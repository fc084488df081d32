// How a launch's range is cut into groups.
#pragma once

#include "abi/cpu_launch.h"
#include "abi/manifest.h"
#include "runtime/support/box.h"

namespace lanewise {

/// The largest group that `kernel` can run in.
uint32_t maxGroupItems(const KernelManifest &kernel);

/// A good local size for a host that gives none. It divides the global size.
Extent suggestLocalSize(const KernelManifest &kernel, const Extent &global, uint32_t threads);

struct TileNeeds {
  /// Every thread should have work, even if that leaves lanes empty.
  bool isLong = false;
  bool isScalar = false;
};

/// A tile that is long in `dimension`, for a variant whose lanes lie along that.
Extent chooseTileAlong(uint32_t dimension, Extent global, uint32_t threads, TileNeeds needs);

/// The groups that really run: the host's where the kernel could tell, and else tiles of our own.
Extent chooseGroupSize(const KernelManifest &kernel, const NDRange &range, uint32_t threads,
                       bool isLong);

/// Sets the group count too.
void setGroupSize(LaunchContext &context, const Extent &local);

} // namespace lanewise
