#pragma once

#include "abi/check.h"
#include "runtime/check/fault.h"
#include "runtime/check/race_detector.h"
#include "runtime/kernel.h"

#include <forward_list>
#include <mutex>

namespace lanewise {

/// The runtime's half of checked mode, for one launch. It keeps the first fault.
class LaunchChecker : private CheckState {
public:
  /// Takes the bounds of the arguments that the kernel has now, and makes itself the check state of
  /// `launch`. All variants of a kernel have the same table.
  LaunchChecker(const Kernel &kernel, const CheckTable &table, LaunchContext &launch);

  std::span<const ArgumentBounds> argumentBounds() const { return bounds_; }

  /// If there was a fault, tells stderr and the context's callback of it and throws
  /// CL_OUT_OF_RESOURCES.
  void conclude(const Context &context) const;

private:
  void record(const Fault &fault);
  void track(Fault access, uint64_t value, uint32_t barriers, uint32_t subGroupBarriers,
             uint32_t role);
  bool isInLocalObject(const Fault &access) const;
  RaceDetector &detectorOfThisThread();

  const KernelManifest &kernel_;
  const CheckTable &table_;
  const LaunchContext &launch_;
  std::vector<ArgumentBounds> bounds_;
  Fault fault_;
  std::mutex detectorsMutex_;
  std::forward_list<RaceDetector> detectors_;
};

} // namespace lanewise
