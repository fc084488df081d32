#include "runtime/cpu/launch.h"

#include "runtime/check/launch_checker.h"
#include "runtime/cpu/kernel_call.h"
#include "runtime/cpu/launch_profile.h"
#include "runtime/cpu/printf_output.h"
#include "runtime/cpu/run_groups.h"
#include "runtime/cpu/waiting_groups.h"
#include "runtime/profile.h"
#include "runtime/settings.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"
#include "runtime/support/float_environment.h"
#include "runtime/support/locks.h"

#include <algorithm>
#include <cstring>
#include <memory_resource>

#include <fmt/format.h>

namespace lanewise {
namespace {

/// Holds the arguments of all but the largest kernels, so that a launch allocates nothing.
constexpr size_t kInlineBytes = 768;
constexpr size_t kMaxSpareLaunches = 256;
constexpr Nanoseconds kWorthAllThreads = 200 * kMicrosecond;
/// Long enough that threads lose little by waiting for each other at its end.
constexpr Nanoseconds kPhaseTime = 10 * kMillisecond;
/// A kernel's first launch is timed on this small a part of it.
constexpr uint64_t kFirstPhaseShare = 32;

constexpr RuntimeCalls kRuntimeCalls{.print = printFromKernel, .stall = onStall};

class Launch final : public Command {
public:
  Launch(Queue &queue, Kernel &kernel, const NDRange &range, cl_command_type type);

  static void *operator new(size_t bytes);
  static void operator delete(void *storage);

  bool isBrief() const override;
  void run() override;
  void releaseOperands() override;

private:
  struct LocalArgument {
    uint32_t blockOffset;
    uint64_t bytes;
  };

  void setRange(const Kernel &kernel, const NDRange &range);
  void setGroupSize(const Extent &local);
  void regroupFor(const Variant &variant);
  void captureArguments(const Kernel &kernel);
  [[noreturn]] void refuseArgument(size_t index, const char *problem) const;
  std::byte *allocateZeroed(size_t bytes);
  LaunchFacts facts() const { return {context_, block_, extents_, safeAccesses_}; }
  Estimate estimate() const { return code_.history.estimate(volume(context_.globalSize), work_); }
  uint64_t placeLocalArguments(uint64_t scratchBytes);
  Nanoseconds runRange(const Variant &variant, uint64_t first, uint64_t end,
                       const Estimate &expected);
  uint64_t endOfPhase(uint64_t first, const Variant &variant, const Estimate &rest);
  bool canSwitch(const Variant &from, const Variant &to) const;

  Ref<Executable> executable_;
  KernelCode &code_;
  VariantChooser::Ticket ticket_;
  LaunchContext context_{.runtimeCalls = &kRuntimeCalls};
  std::optional<Extent> hostGroupSize_;
  WorkSignature work_;
  std::unique_ptr<LaunchChecker> checker_;
  std::vector<uint32_t> safeAccesses_;

  std::array<std::byte, kInlineBytes> inlineStorage_;
  std::pmr::monotonic_buffer_resource arena_{inlineStorage_.data(), kInlineBytes};
  std::byte *block_ = nullptr;
  std::pmr::vector<MemoryExtent> extents_{&arena_};
  std::pmr::vector<Ref<Memory>> memories_{&arena_};
  std::pmr::vector<LocalArgument> locals_{&arena_};
};

// Under Lock::Launches.
std::array<void *, kMaxSpareLaunches> spareLaunches;
size_t spareLaunchCount = 0;

void *Launch::operator new(size_t bytes) {
  if (const Guard guard = hold(Lock::Launches); spareLaunchCount != 0)
    return spareLaunches[--spareLaunchCount];
  return ::operator new(bytes);
}

void Launch::operator delete(void *storage) {
  if (const Guard guard = hold(Lock::Launches); spareLaunchCount != kMaxSpareLaunches) {
    spareLaunches[spareLaunchCount++] = storage;
    return;
  }
  ::operator delete(storage);
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the arena's storage needs no values.
Launch::Launch(Queue &queue, Kernel &kernel, const NDRange &range, cl_command_type type)
    : Command(queue, type), executable_(kernel.executable()), code_(kernel.code()),
      hostGroupSize_(range.local) {
  captureArguments(kernel);
  setRange(kernel, range);
  if (volume(context_.groupCount) == 0)
    return;
  if (code_.manifest.usesGridBarrier && volume(context_.groupCount) > queue.device().seats().count)
    context().refuse(
        CL_OUT_OF_RESOURCES,
        fmt::format("kernel '{}' uses grid_barrier(), so it can have at most {} groups",
                    code_.manifest.name, queue.device().seats().count));
  if (code_.usesSyncBuffer)
    context_.syncBuffer = allocateZeroed(kSyncBufferBytes);
  context_.programVariables = executable_->variables(context());
  ticket_ = code_.prepare(facts(), context());
  work_ = workSignatureOf(ticket_.quick->info, code_.manifest, facts());
  if (settings().check != CheckLevel::Off) {
    checker_ = std::make_unique<LaunchChecker>(kernel, ticket_.quick->info.checks, context_);
    if (settings().effort != Effort::Quick)
      safeAccesses_ = code_.safeAccesses.find(ticket_.quick->info.checks.ranges, code_.manifest,
                                              facts(), checker_->argumentBounds());
  }
  code_.tuneIfForced(facts(), ticket_, context());
}

std::byte *Launch::allocateZeroed(size_t bytes) {
  void *start = arena_.allocate(std::max<size_t>(bytes, 1), kLaunchAlignment);
  return static_cast<std::byte *>(std::memset(start, 0, bytes));
}

void Launch::refuseArgument(size_t index, const char *problem) const {
  context().refuse(CL_INVALID_KERNEL_ARGS,
                   fmt::format("argument {} ('{}') of kernel '{}' {}", index,
                               code_.manifest.arguments[index].name, code_.manifest.name, problem));
}

void Launch::captureArguments(const Kernel &kernel) {
  block_ = allocateZeroed(kernel.argumentBlock().size());
  std::ranges::copy(kernel.argumentBlock(), block_);
  const std::span<const Kernel::Binding> bindings = kernel.bindings();
  extents_.reserve(bindings.size());
  memories_.reserve(bindings.size());
  for (size_t index = 0; index < bindings.size(); ++index) {
    const Kernel::Binding &binding = bindings[index];
    if (!binding.isSet)
      refuseArgument(index, "is not set");
    extents_.push_back(binding.extent);
    if (binding.memory) {
      if (binding.memoryLifetime.expired())
        refuseArgument(index, "is a memory object that has been released");
      memories_.emplace_back(binding.memory);
    }
    if (binding.localBytes != 0)
      locals_.push_back({code_.manifest.arguments[index].offset, binding.localBytes});
  }
}

void Launch::setRange(const Kernel &kernel, const NDRange &range) {
  std::ranges::copy(range.global, context_.globalSize);
  setGroupSize(chooseGroupSize(code_.manifest, range, queue().device().seats().count,
                               estimate().time > kWorthAllThreads));
  const Extent stageInOrigin = kernel.executionInfo.stageInOrigin.value_or(range.offset);
  const Extent stageInSize = kernel.executionInfo.stageInSize.value_or(range.global);
  context_.workDimensions = range.dimensions;
  for (int d = 0; d < 3; ++d) {
    context_.globalOffset[d] = range.offset[d];
    context_.stageInOrigin[d] = stageInOrigin[d];
    context_.stageInSize[d] = stageInSize[d];
  }
}

void Launch::setGroupSize(const Extent &local) {
  for (int d = 0; d < 3; ++d) {
    context_.localSize[d] = local[d];
    context_.groupCount[d] = divideUp(context_.globalSize[d], local[d]);
  }
}

void Launch::regroupFor(const Variant &variant) {
  const Extent global = std::to_array(context_.globalSize);
  const uint32_t threads = queue().device().seats().count;
  if (variant.info.mayWait)
    setGroupSize(hostGroupSize_ ? *hostGroupSize_
                                : suggestLocalSize(code_.manifest, global, threads));
  else if (variant.info.laneDimension != 0 || variant.info.acceptsAnyRows)
    setGroupSize(chooseTileAlong(
        variant.info.laneDimension, global, threads,
        {.isLong = estimate().time > kWorthAllThreads, .isScalar = variant.info.acceptsAnyRows}));
}

bool Launch::isBrief() const { return !ticket_.quick || estimate().isBrief(); }

/// Returns the size of the whole scratch memory.
uint64_t Launch::placeLocalArguments(uint64_t scratchBytes) {
  for (const LocalArgument &argument : locals_) {
    const uint64_t offset = roundUp(scratchBytes, kLaunchAlignment);
    std::memcpy(block_ + argument.blockOffset, &offset, sizeof offset);
    scratchBytes = offset + argument.bytes;
  }
  return scratchBytes;
}

Nanoseconds Launch::runRange(const Variant &variant, uint64_t first, uint64_t end,
                             const Estimate &expected) {
  const KernelCall call{variant.entry,
                        block_,
                        &context_,
                        placeLocalArguments(variant.info.scratchBytes),
                        code_.controlRegister,
                        variant.info.groupsPerVector};
  if (code_.manifest.usesGridBarrier)
    return runGroupsTogether(call, end);
  return variant.info.mayWait ? runGroupsInOrder(call, end, queue().device().seats())
                              : runGroups(call, first, end, queue().device().seats(), expected);
}

/// Where the next phase ends. An application may launch a kernel only once, so a long launch stops
/// now and then to be timed, and to go on with better code.
uint64_t Launch::endOfPhase(uint64_t first, const Variant &variant, const Estimate &rest) {
  const uint64_t groups = volume(context_.groupCount);
  const uint64_t left = groups - first;
  const uint64_t threads = queue().device().seats().count;
  if (variant.info.mayWait || (rest.time && *rest.time < 2 * kPhaseTime * threads))
    return groups;
  if (rest.time && !code_.chooser->mayChangeWithin(facts(), ticket_, *rest.time))
    return groups;
  const uint64_t wanted =
      left / (rest.time ? *rest.time / (kPhaseTime * threads) : kFirstPhaseShare);
  const uint64_t size =
      roundUp(std::max<uint64_t>(wanted, 1), threads * variant.info.groupsPerVector);
  return 2 * size > left ? groups : first + size;
}

/// Whether a launch that has begun, and so has its groups, can go on with this variant.
bool Launch::canSwitch(const Variant &from, const Variant &to) const {
  const bool rowsFit = code_.manifest.observesGroups || to.info.laneDimension != 0 ||
                       context_.groupCount[0] == 1 ||
                       context_.localSize[0] % to.key.rowMultiple == 0;
  return to.info.acceptsAnyRows || (rowsFit && to.info.laneDimension == from.info.laneDimension);
}

void Launch::run() {
  if (!ticket_.quick)
    return;
  const DefaultFloatEnvironment environment;
  const uint64_t items = volume(context_.globalSize);
  const Variant *variant = &code_.chooser->pick(facts(), ticket_);
  ProfileSpan span("kernel", code_.manifest.name, "items", items);
  regroupFor(*variant);
  const uint64_t groups = volume(context_.groupCount);

  Estimate rest = estimate();
  Nanoseconds total = 0;
  for (uint64_t first = 0; first < groups;) {
    const uint64_t end = endOfPhase(first, *variant, rest);
    const auto scaled = [&](uint64_t amount, uint64_t share, uint64_t whole) {
      return static_cast<uint64_t>(static_cast<double>(amount) * static_cast<double>(share) /
                                   static_cast<double>(whole));
    };
    const Nanoseconds busy = runRange(*variant, first, end, rest);
    total += busy;
    rest = {.time = scaled(busy, groups - end, end - first)};
    code_.chooser->record(facts(), ticket_,
                          {*variant, busy,
                           std::max<uint64_t>(scaled(items, end - first, groups), 1), items,
                           *rest.time});
    first = end;
    if (first < groups)
      if (const Variant &next = code_.chooser->pick(facts(), ticket_);
          !next.info.mayWait && canSwitch(*variant, next))
        variant = &next;
  }

  code_.history.record(items, work_, total);
  if (span.isOn())
    span.addFields(describeLaunch(context_, hostGroupSize_, code_.chooser->store(), *variant));
  if (checker_)
    checker_->conclude(context());
}

void Launch::releaseOperands() {
  checker_ = nullptr;
  memories_.clear();
  executable_ = nullptr;
}

} // namespace

Ref<Command> makeLaunch(Queue &queue, Kernel &kernel, const NDRange &range, cl_command_type type) {
  // The arena sizes its blocks in floating point.
  const DefaultFloatEnvironment environment;
  return make<Launch>(queue, kernel, range, type);
}

} // namespace lanewise
