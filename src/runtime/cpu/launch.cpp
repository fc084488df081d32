#include "runtime/cpu/launch.h"

#include "runtime/cpu/check/launch_checker.h"
#include "runtime/cpu/device_queue.h"
#include "runtime/cpu/grouping.h"
#include "runtime/cpu/launch_run.h"
#include "runtime/cpu/runtime_calls.h"
#include "runtime/host/settings.h"
#include "runtime/image.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/locks.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

namespace lanewise {
namespace {

constexpr size_t kMaxSpareLaunches = 256;

class CpuLaunch final : public Launch {
public:
  CpuLaunch(const LaunchRequest &request, SeatRange seats);

  static void *operator new(size_t bytes);
  static void operator delete(void *storage);

  bool isBrief() const override {
    return isEmpty() || (!kernel().usesDeviceQueue && plan_.estimate().isBrief());
  }

  Progress start(Backend & /*backend*/, Completion & /*completion*/) const override {
    if (kernel().usesDeviceQueue)
      runWithBlocks();
    else
      run(kRuntimeCalls);
    return Progress::Done;
  }

private:
  bool isEmpty() const { return !plan_.ticket.quick; }
  void run(const RuntimeCalls &calls) const {
    if (!isEmpty())
      runLaunch(plan_, calls);
  }
  void runWithBlocks() const;
  template <typename T> std::span<T> allocate(size_t count, size_t alignment = alignof(T)) {
    return {static_cast<T *>(arena().allocate(count * sizeof(T) + 1, alignment)), count};
  }
  void resolveArguments(const Arguments &arguments);
  void setRange(const NDRange &range, const Arguments::ExecutionInfo &info);

  LaunchPlan plan_;
  uint64_t defaultQueue_;
};

// Under Lock::Launches.
std::array<void *, kMaxSpareLaunches> spareLaunches;
size_t spareLaunchCount = 0;

void *CpuLaunch::operator new(size_t bytes) {
  if (const Guard guard = hold(Lock::Launches); spareLaunchCount != 0)
    return spareLaunches[--spareLaunchCount];
  return ::operator new(bytes);
}

void CpuLaunch::operator delete(void *storage) {
  if (const Guard guard = hold(Lock::Launches); spareLaunchCount != kMaxSpareLaunches) {
    spareLaunches[spareLaunchCount++] = storage;
    return;
  }
  ::operator delete(storage);
}

CpuLaunch::CpuLaunch(const LaunchRequest &request, SeatRange seats)
    : Launch(request), plan_{.owner = request.context,
                             .code = static_cast<CpuExecutable &>(executable()).codeOf(kernel()),
                             .seats = seats,
                             .hostGroupSize = request.range.local},
      defaultQueue_(request.defaultQueue) {
  resolveArguments(request.arguments);
  setRange(request.range, request.arguments.executionInfo);
  const uint64_t groups = volume(plan_.context.groupCount);
  if (groups == 0)
    return;
  if (kernel().usesGridBarrier && groups > seats.count)
    request.context.refuse(
        CL_OUT_OF_RESOURCES,
        fmt::format("kernel '{}' uses grid_barrier(), so it can have at most {} groups",
                    kernel().name, seats.count));
  KernelCode &code = plan_.code;
  plan_.context.programVariables = executable().variables(request.context);
  plan_.ticket = code.prepare(plan_.facts(), request.context);
  const VariantInfo &quick = plan_.ticket.quick->info;
  plan_.work = workSignatureOf(quick, kernel(), plan_.facts());
  if (settings().check != CheckLevel::Off) {
    plan_.bounds = boundsOf(request.arguments, plan_.facts());
    if (settings().effort != Effort::Quick)
      plan_.safeAccesses =
          code.safeAccesses.find(quick.checks.ranges, kernel(), plan_.facts(), plan_.bounds);
  }
  code.tuneIfForced(plan_.facts(), plan_.ticket, request.context);
}

void CpuLaunch::runWithBlocks() const {
  DeviceQueue queue(executable().manifest(), defaultQueue_);
  run(queue);
  queue.drain([&](const BlockLaunch &block) {
    Arguments arguments(plan_.owner, *block.kernel);
    arguments.setSharedPointer(0, block.literal.data());
    for (uint32_t index = 0; index < block.localBytes.size(); ++index)
      arguments.setLocalBytes(index + 1, block.localBytes[index]);
    const Ref<Launch> child = makeCpuLaunch(
        {plan_.owner, executable(), *block.kernel, arguments, block.range}, plan_.seats);
    static_cast<const CpuLaunch &>(*child).run(queue);
  });
}

/// The host's copy of a memory object never moves, so this need not wait until the launch runs.
void CpuLaunch::resolveArguments(const Arguments &arguments) {
  const std::span block = allocate<std::byte>(arguments.block().size(), kLaunchAlignment);
  const std::span extents = allocate<MemoryExtent>(memories().size());
  std::ranges::copy(arguments.block(), block.begin());
  for (size_t index = 0; index < extents.size(); ++index) {
    const Arguments::Binding &binding = arguments.bindings()[index];
    const Argument &argument = kernel().arguments[index];
    extents[index] = binding.shared;
    if (argument.kind == ArgumentKind::LocalPointer) {
      std::memcpy(&block[argument.offset], &binding.localBytes, sizeof binding.localBytes);
      plan_.hasLocalArguments = true;
    } else if (const Memory *memory = binding.memory) {
      extents[index] = {memory->address(), memory->size()};
      uint64_t offset = 0;
      std::memcpy(&offset, &block[argument.offset], sizeof offset);
      const void *address = memory->address() + offset;
      if (memory->isImage())
        address = &static_cast<const Image *>(memory)->descriptor();
      std::memcpy(&block[argument.offset], static_cast<const void *>(&address), sizeof address);
    }
  }
  plan_.block = block;
  plan_.extents = extents;
}

void CpuLaunch::setRange(const NDRange &range, const Arguments::ExecutionInfo &info) {
  LaunchContext &context = plan_.context;
  context.workDimensions = range.dimensions;
  std::ranges::copy(range.global, context.globalSize);
  std::ranges::copy(range.offset, context.globalOffset);
  std::ranges::copy(info.stageInOrigin.value_or(range.offset), context.stageInOrigin);
  std::ranges::copy(info.stageInSize.value_or(range.global), context.stageInSize);
  setGroupSize(context,
               chooseGroupSize(kernel(), range, plan_.seats.count, plan_.estimate().isLong()));
}

} // namespace

Ref<Launch> makeCpuLaunch(const LaunchRequest &request, SeatRange seats) {
  // The arena sizes its blocks in floating point.
  const DefaultFloatEnvironment environment;
  return make<CpuLaunch>(request, seats);
}

} // namespace lanewise
