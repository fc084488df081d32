#include "runtime/cpu/device_queue.h"

#include "runtime/build/target_cpu.h"
#include "runtime/cpu/grouping.h"
#include "runtime/cpu/runtime_calls.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace lanewise {
namespace {

// OpenCL C's CLK_ codes.
constexpr int32_t kEnqueueFailure = -101;
constexpr int32_t kInvalidQueue = -102;
constexpr int32_t kInvalidRange = -160;
constexpr int32_t kQueueFull = -161;
constexpr int32_t kInvalidWaitList = -57;
constexpr int32_t kInvalidLocalSize = -51;
constexpr int32_t kOutOfResources = -5;
constexpr int64_t kNullEvent = -1;

/// Bounds the memory that a runaway kernel takes.
constexpr uint64_t kMostWaiting = 1 << 20;
constexpr uint64_t kMostItems = uint64_t{1} << 60;

NDRange rangeOf(const BlockRange &given) {
  NDRange range{.dimensions = std::clamp(given.dimensions, 1U, 3U)};
  std::copy_n(given.global, range.dimensions, range.global.begin());
  std::copy_n(given.offset, range.dimensions, range.offset.begin());
  if (given.local[0] != 0)
    std::copy_n(given.local, range.dimensions, range.local.emplace(Extent{1, 1, 1}).begin());
  return range;
}

int32_t check(const BlockLaunch &launch) {
  const KernelManifest &kernel = *launch.kernel;
  const NDRange &range = launch.range;
  if (volume(range.global) > kMostItems)
    return kInvalidRange;
  for (int d = 0; range.local && d < 3; ++d)
    if (const uint64_t size = (*range.local)[d];
        size == 0 || volume(*range.local) > maxGroupItems(kernel) ||
        (kernel.requiresUniformGroups && range.global[d] % size != 0))
      return kInvalidRange;
  if (launch.localBytes.size() + 1 != kernel.arguments.size())
    return kInvalidLocalSize;
  uint64_t total = kernel.localBytes;
  for (const uint64_t bytes : launch.localBytes)
    total = saturatingAdd(total, bytes);
  return total > kMaxLocalBytes ? kOutOfResources : 0;
}

Allocation copyLiteral(const void *literal) {
  uint32_t bytes = 0;
  std::memcpy(&bytes, literal, sizeof bytes);
  Allocation copy(bytes, 1);
  std::memcpy(copy.data(), literal, bytes);
  return copy;
}

} // namespace

template <auto Method, int64_t Failure, typename Result, typename... Parameters>
Result DeviceQueue::call(const RuntimeCalls *self, Parameters... parameters) {
  auto &queue = const_cast<DeviceQueue &>(static_cast<const DeviceQueue &>(*self));
  const std::lock_guard guard(queue.mutex_);
  try {
    return (queue.*Method)(parameters...);
  } catch (...) {
    return static_cast<Result>(Failure);
  }
}

DeviceQueue::DeviceQueue(const ProgramManifest &program, uint64_t defaultQueue)
    : RuntimeCalls(kRuntimeCalls), defaultQueue_(defaultQueue) {
  blocks = {.defaultQueue = call<&DeviceQueue::defaultQueue, 0>,
            .enqueue = call<&DeviceQueue::enqueue, kEnqueueFailure>,
            .query = call<&DeviceQueue::query, 0>,
            .createEvent = call<&DeviceQueue::createEvent, kNullEvent>,
            .isValidEvent = call<&DeviceQueue::isValidEvent, 0>,
            .retainEvent = call<&DeviceQueue::retainEvent, 0>,
            .releaseEvent = call<&DeviceQueue::releaseEvent, 0>,
            .setEventStatus = call<&DeviceQueue::setEventStatus, 0>,
            .captureTimes = call<&DeviceQueue::captureTimes, 0>};
  for (const KernelManifest &kernel : program.kernels)
    if (kernel.name.starts_with(kBlockKernelPrefix))
      blocks_.push_back(&kernel);
}

int32_t DeviceQueue::enqueue(uint64_t queue, uint32_t waitCount, const uint64_t *waitList,
                             uint64_t *event, uint32_t block, const BlockRange *range,
                             const void *literal, uint32_t localCount, const uint64_t *localBytes) {
  if (queue == 0)
    return kInvalidQueue;
  if (waitingCount_ == kMostWaiting)
    return kQueueFull;
  const std::span waits(waitList, waitList ? waitCount : 0);
  if (waits.size() != waitCount ||
      !std::ranges::all_of(waits, [this](uint64_t each) { return handles_.contains(each); }))
    return kInvalidWaitList;

  const auto command = std::make_shared<Command>(Command{.parent = running_});
  if (block != kMarkerBlock) {
    command->launch = {blocks_.at(block), rangeOf(*range), copyLiteral(literal),
                       std::vector(localBytes, localBytes + localCount)};
    if (const int32_t problem = check(command->launch))
      return problem;
  }
  for (const uint64_t handle : waits) {
    Command &blocker = *handles_[handle].command;
    command->hasFailed |= blocker.hasFailed;
    if (blocker.unfinished != 0) {
      blocker.dependents.push_back(command);
      ++command->blockers;
    }
  }
  if (command->blockers == 0)
    ready_.push_back(command);
  ++waitingCount_;
  if (running_)
    ++running_->unfinished;
  if (event)
    *event = handleFor(command);
  return 0;
}

uint32_t DeviceQueue::query(uint32_t block, BlockQuery query, const BlockRange *range) const {
  const KernelManifest &kernel = *blocks_.at(block);
  const uint32_t lanes = kernel.subGroupItems(targetCpu().lanes);
  if (query == BlockQuery::GroupItems || query == BlockQuery::SubGroupItems)
    return query == BlockQuery::GroupItems ? maxGroupItems(kernel) : lanes;
  const NDRange given = rangeOf(*range);
  const uint64_t items = volume(given.local.value_or(suggestLocalSize(kernel, given.global, 1)));
  return query == BlockQuery::SubGroupCount ? divideUp(items, lanes)
                                            : std::min<uint64_t>(items, lanes);
}

uint64_t DeviceQueue::handleFor(CommandRef command) {
  handles_[++lastHandle_].command = std::move(command);
  return lastHandle_;
}

uint64_t DeviceQueue::createEvent() {
  return handleFor(std::make_shared<Command>(Command{.isUserEvent = true}));
}

void DeviceQueue::retainEvent(uint64_t event) { ++handles_.at(event).references; }

void DeviceQueue::releaseEvent(uint64_t event) {
  if (--handles_.at(event).references == 0)
    handles_.erase(event);
}

void DeviceQueue::setEventStatus(uint64_t event, int32_t status) {
  const CommandRef command = handles_.at(event).command;
  if (!command->isUserEvent || command->unfinished == 0 || status > CL_COMPLETE)
    return;
  command->hasFailed = status < 0;
  finishPartOf(command);
}

void DeviceQueue::captureTimes(uint64_t event, uint32_t /*name*/, void *times) {
  Command &command = *handles_.at(event).command;
  command.captures.push_back(times);
  if (command.unfinished == 0)
    writeTimes(command);
}

void DeviceQueue::writeTimes(Command &command) {
  const std::array<uint64_t, 2> times{command.ran - command.started,
                                      command.ended - command.started};
  for (void *place : std::exchange(command.captures, {}))
    std::memcpy(place, times.data(), sizeof times);
}

void DeviceQueue::finishPartOf(CommandRef command) {
  for (; command && --command->unfinished == 0; command = std::exchange(command->parent, nullptr)) {
    command->ended = now();
    writeTimes(*command);
    for (CommandRef &dependent : std::exchange(command->dependents, {})) {
      dependent->hasFailed |= command->hasFailed;
      if (--dependent->blockers == 0)
        ready_.push_back(std::move(dependent));
    }
  }
}

void DeviceQueue::drain(FunctionRef<void(const BlockLaunch &)> run) {
  // No kernel runs while this thread looks at the lists.
  bool hasFailed = false;
  while (!ready_.empty()) {
    running_ = std::move(ready_.front());
    ready_.pop_front();
    --waitingCount_;
    running_->started = now();
    if (const BlockLaunch launch = std::move(running_->launch);
        launch.kernel && !running_->hasFailed)
      run(launch);
    running_->ran = now();
    hasFailed |= running_->hasFailed;
    finishPartOf(std::exchange(running_, nullptr));
  }
  require(waitingCount_ == 0 && !hasFailed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

} // namespace lanewise
