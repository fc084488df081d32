#include "runtime/cpu/check/launch_checker.h"

#include "runtime/build/target_cpu.h"
#include "runtime/host/settings.h"
#include "runtime/support/error.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>

namespace lanewise {
namespace {

std::atomic<uint32_t> launchCount = 0;

ArgumentBounds boundsOf(const Argument &argument, const Arguments::Binding &binding,
                        const std::byte *block, const MemoryExtent &extent) {
  if (argument.kind != ArgumentKind::Pointer)
    return {.readableBytes = binding.localBytes, .writableBytes = binding.localBytes};
  // Any memory of the host's may be shared, and nothing says where that object begins or ends.
  if (extent.bytes == MemoryExtent::kUnknown)
    return {.offset = INT64_MAX, .readableBytes = UINT64_MAX, .writableBytes = UINT64_MAX};

  uint64_t address = 0;
  std::memcpy(&address, block + argument.offset, sizeof address);
  const auto start = reinterpret_cast<uintptr_t>(extent.start);
  const bool isReadOnly = binding.memory && (binding.memory->flags() & CL_MEM_READ_ONLY) != 0;
  return {start, address - start, extent.bytes, isReadOnly ? 0 : extent.bytes};
}

/// A work-item's group, and its place in that.
class Position {
public:
  Position(const LaunchContext &launch, const std::array<uint64_t, 3> &globalId) {
    for (int d = 2; d >= 0; --d) {
      const uint64_t distance = globalId[d] - launch.globalOffset[d];
      const uint64_t groupId = distance < launch.localSize[d] ? 0 : distance / launch.localSize[d];
      const uint64_t first = groupId * launch.localSize[d];
      origin_[d] = launch.globalOffset[d] + first;
      size_[d] = std::min(launch.localSize[d], launch.globalSize[d] - first);
      group = group * launch.groupCount[d] + groupId;
      item = item * size_[d] + distance - first;
    }
  }

  std::array<uint64_t, 3> globalIdOf(uint32_t other) const {
    return {origin_[0] + other % size_[0], origin_[1] + other / size_[0] % size_[1],
            origin_[2] + other / size_[0] / size_[1]};
  }

  uint64_t group = 0;
  uint32_t item = 0;

private:
  std::array<uint64_t, 3> origin_{};
  std::array<uint64_t, 3> size_{};
};

} // namespace

std::vector<ArgumentBounds> boundsOf(const Arguments &arguments, const LaunchFacts &launch) {
  std::vector<ArgumentBounds> bounds;
  for (size_t index = 0; index < launch.extents.size(); ++index)
    bounds.push_back(boundsOf(arguments.kernel().arguments[index], arguments.bindings()[index],
                              launch.arguments, launch.extents[index]));
  return bounds;
}

LaunchChecker::LaunchChecker(const Context &context, const KernelManifest &kernel,
                             const CheckTable &table,
                             std::span<const ArgumentBounds> argumentBounds, LaunchContext &launch)
    : CheckState{}, context_(context), kernel_(kernel), table_(table), launch_(launch),
      bounds_(argumentBounds) {
  launch.checkState = this;
  bounds = bounds_.data();
  if (kernel.usesDefaultResource)
    for (const std::span<std::byte> block : context.shared().all())
      allocations_.push_back(
          {reinterpret_cast<uintptr_t>(block.data()), 0, block.size(), block.size()});
  allocations = allocations_.data();
  findAllocation = [](const CheckState *state, uint64_t address) {
    return static_cast<const LaunchChecker *>(state)->allocationAt(address);
  };
  launchNumber = ++launchCount;
  reportFault = [](CheckState *state, uint32_t site, uint32_t object, uint64_t offset,
                   uint64_t bytes, uint64_t x, uint64_t y, uint64_t z) {
    static_cast<LaunchChecker *>(state)->record({{site, {x, y, z}}, object, offset, bytes, {}});
  };
  trackLocalAccess = [](CheckState *state, uint32_t site, uint32_t object, uint64_t offset,
                        uint64_t bytes, uint64_t x, uint64_t y, uint64_t z, uint64_t value,
                        uint32_t barriers, uint32_t subGroupBarriers, uint32_t role) {
    // Nothing can be thrown through a kernel; without memory for it, an access goes untracked.
    guarded([&] {
      static_cast<LaunchChecker *>(state)->track({{site, {x, y, z}}, object, offset, bytes, {}},
                                                 value, barriers, subGroupBarriers, role);
    });
  };
}

void LaunchChecker::record(const Fault &fault) {
  const std::atomic_ref failed(hasFailed);
  if (failed.load(std::memory_order_relaxed) == 0 && failed.exchange(1) == 0)
    fault_ = fault;
}

uint32_t LaunchChecker::allocationAt(uint64_t address) const {
  const auto found =
      std::ranges::upper_bound(allocations_, address, {}, &ArgumentBounds::start) - 1;
  return address - found->start <= found->readableBytes ? found - allocations_.begin() : 0;
}

bool LaunchChecker::isInLocalObject(const Fault &access) const {
  uint64_t size = 0;
  if (access.object < bounds_.size()) {
    if (kernel_.arguments[access.object].kind == ArgumentKind::LocalPointer)
      size = bounds_[access.object].readableBytes;
  } else if (access.object < kFirstAllocation) {
    const CheckedVariable &variable = table_.variables[access.object - bounds_.size()];
    if (variable.addressSpace == AddressSpace::Local)
      size = variable.bytes;
  }
  return access.offset < size && access.bytes <= size - access.offset;
}

RaceDetector &LaunchChecker::detectorOfThisThread() {
  thread_local std::pair<uint32_t, RaceDetector *> latest{0, nullptr};
  if (latest.first != launchNumber || !latest.second) {
    const std::scoped_lock lock(detectorsMutex_);
    latest = {launchNumber, &detectors_.emplace_front()};
  }
  return *latest.second;
}

void LaunchChecker::track(Fault access, uint64_t value, uint32_t barriers,
                          uint32_t subGroupBarriers, uint32_t role) {
  if (std::atomic_ref(hasFailed).load(std::memory_order_relaxed) != 0)
    return;
  const Position position(launch_, access.culprit.globalId);
  const RaceDetector::Access tracked{access.culprit.site, position.item,
                                     position.item / kernel_.subGroupItems(targetCpu().lanes),
                                     subGroupBarriers};
  RaceDetector &detector = detectorOfThisThread();
  detector.enter({position.group, barriers});
  std::optional<RaceDetector::Access> rival;
  if (isInLocalObject(access))
    rival = detector.track(access.object, access.offset, access.bytes, tracked, role, value);
  detector.synchronise(tracked, role);
  if (!rival)
    return;
  access.rival = {rival->site, position.globalIdOf(rival->item)};
  record(access);
}

void LaunchChecker::conclude() const {
  if (hasFailed == 0)
    return;
  const std::string message = describeFault(fault_, kernel_, table_, bounds_, allocations_);
  if (!settings().logsErrors)
    std::fprintf(stderr, "lanewise: %s\n", message.c_str());
  context_.report(message);
  fail(CL_OUT_OF_RESOURCES);
}

} // namespace lanewise
