// How long a launch will take, going by the kernel's last one.
#pragma once

#include "abi/variant.h"
#include "runtime/cpu/code/launch_facts.h"
#include "runtime/support/clock.h"

#include <atomic>

namespace lanewise {

/// Work shorter than this is over before other threads could be of use.
inline constexpr Nanoseconds kSerialTime = 8 * kMicrosecond;
inline constexpr Nanoseconds kWorthAllThreads = 200 * kMicrosecond;

struct Estimate {
  /// On one thread.
  std::optional<Nanoseconds> time;
  /// Nothing that decides the amount of work has changed since that was measured.
  bool isSure = false;

  bool isBrief() const { return isSure && time && *time < kSerialTime; }
  bool isLong() const { return time > kWorthAllThreads; }
};

/// Equal for two launches of a kernel only if they do about as much for each work-item. Empty if
/// that cannot be known.
using WorkSignature = std::optional<uint64_t>;

WorkSignature workSignatureOf(const VariantInfo &quick, const KernelManifest &kernel,
                              const LaunchFacts &launch);

/// One for each kernel. Any thread may use it.
class WorkHistory {
public:
  Estimate estimate(uint64_t items, WorkSignature signature = std::nullopt) const;
  void record(uint64_t items, WorkSignature signature, Nanoseconds busy);

private:
  /// Zero before the first launch.
  std::atomic<uint64_t> picosecondsPerItem_ = 0;
  std::atomic<uint64_t> signature_ = 0;
};

} // namespace lanewise
