#pragma once

#include "abi/check.h"
#include "runtime/arguments.h"
#include "runtime/cpu/check/fault.h"
#include "runtime/cpu/check/race_detector.h"
#include "runtime/cpu/code/launch_facts.h"

#include <forward_list>
#include <mutex>

namespace lanewise {

/// What each argument may reach.
std::vector<ArgumentBounds> boundsOf(const Arguments &arguments, const LaunchFacts &launch);

/// The runtime's half of checked mode, for one run of a launch. It keeps the first fault.
class LaunchChecker : private CheckState {
public:
  /// Makes itself the check state of `launch`. All variants of a kernel have the same table.
  LaunchChecker(const Context &context, const KernelManifest &kernel, const CheckTable &table,
                std::span<const ArgumentBounds> argumentBounds, LaunchContext &launch);

  /// If there was a fault, tells stderr and the context's callback of it and throws
  /// CL_OUT_OF_RESOURCES.
  void conclude() const;

private:
  void record(const Fault &fault);
  void track(Fault access, uint64_t value, uint32_t barriers, uint32_t subGroupBarriers,
             uint32_t role);
  uint32_t allocationAt(uint64_t address) const;
  bool isInLocalObject(const Fault &access) const;
  RaceDetector &detectorOfThisThread();

  const Context &context_;
  const KernelManifest &kernel_;
  const CheckTable &table_;
  const LaunchContext &launch_;
  std::span<const ArgumentBounds> bounds_;
  std::vector<ArgumentBounds> allocations_{1};
  Fault fault_;
  std::mutex detectorsMutex_;
  std::forward_list<RaceDetector> detectors_;
};

} // namespace lanewise
