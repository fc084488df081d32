// Runs a prepared launch. An application may launch a kernel only once, so a long launch stops now
// and then to be timed, and to go on with better code.
#pragma once

#include "runtime/cpu/executable.h"
#include "runtime/support/arithmetic.h"

namespace lanewise {

/// What all runs of one launch share.
struct LaunchPlan {
  const Context &owner;
  KernelCode &code;
  SeatRange seats;
  std::optional<Extent> hostGroupSize;
  LaunchContext context;
  /// In the place of a local argument, this holds its size.
  std::span<const std::byte> block;
  bool hasLocalArguments = false;
  std::span<const MemoryExtent> extents;
  VariantChooser::Ticket ticket;
  WorkSignature work;
  // In checked mode.
  std::vector<ArgumentBounds> bounds;
  std::vector<uint32_t> safeAccesses;

  LaunchFacts facts() const { return {context, block.data(), extents, safeAccesses}; }
  Estimate estimate() const { return code.history.estimate(volume(context.globalSize), work); }
};

/// Throws if there is no memory, or if checked mode finds a fault.
void runLaunch(const LaunchPlan &plan, const RuntimeCalls &calls);

} // namespace lanewise
