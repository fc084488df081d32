#include "runtime/cpu/launch_run.h"

#include "runtime/cpu/check/launch_checker.h"
#include "runtime/cpu/grouping.h"
#include "runtime/cpu/launch_profile.h"
#include "runtime/cpu/run_groups.h"
#include "runtime/cpu/waiting_groups.h"
#include "runtime/host/machine.h"
#include "runtime/host/profile.h"
#include "runtime/host/settings.h"

#include <algorithm>
#include <cstring>

namespace lanewise {
namespace {

/// Long enough that threads lose little by waiting for each other at its end.
constexpr Nanoseconds kPhaseTime = 10 * kMillisecond;
/// A kernel's first launch is timed on this small a part of it.
constexpr uint64_t kFirstPhaseShare = 32;
/// About the least time for which the system lets one thread keep a contested core.
constexpr Nanoseconds kTimeSlice = kMillisecond;

uint64_t scaled(uint64_t amount, uint64_t share, uint64_t whole) {
  return static_cast<uint64_t>(static_cast<double>(amount) * static_cast<double>(share) /
                               static_cast<double>(whole));
}

class Run {
public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): few kernels need the sync buffer.
  Run(const LaunchPlan &plan, const RuntimeCalls &calls)
      : plan_(plan), kernel_(plan.code.manifest), chooser_(*plan.code.chooser),
        context_(plan.context) {
    context_.runtimeCalls = &calls;
    if (plan.code.usesSyncBuffer)
      context_.syncBuffer = std::memset(syncBuffer_, 0, sizeof syncBuffer_);
  }

  void run();

private:
  struct alignas(kLaunchAlignment) BlockLine {
    std::byte bytes[kLaunchAlignment];
  };

  void regroupFor(const Variant &variant, const Estimate &expected);
  bool canSwitch(const Variant &from, const Variant &to) const;
  uint64_t endOfPhase(uint64_t first, const Variant &variant, const Estimate &rest) const;
  SeatRange seatsFor(const Estimate &expected) const;
  void placeLocalArguments(KernelCall &call, std::byte *block) const;
  Nanoseconds runRange(const Variant &variant, uint64_t first, uint64_t end,
                       const Estimate &expected) const;

  const LaunchPlan &plan_;
  const KernelManifest &kernel_;
  VariantChooser &chooser_;
  LaunchContext context_;
  alignas(kLaunchAlignment) std::byte syncBuffer_[kSyncBufferBytes];
};

void Run::regroupFor(const Variant &variant, const Estimate &expected) {
  const Extent global = std::to_array(context_.globalSize);
  const uint32_t threads = plan_.seats.count;
  if (variant.info.mayWait)
    setGroupSize(context_, plan_.hostGroupSize ? *plan_.hostGroupSize
                                               : suggestLocalSize(kernel_, global, threads));
  else if (variant.info.laneDimension != 0 || variant.info.acceptsAnyRows)
    setGroupSize(context_, chooseTileAlong(variant.info.laneDimension, global, threads,
                                           {.isLong = expected.isLong(),
                                            .isScalar = variant.info.acceptsAnyRows}));
}

/// Whether a launch that has begun, and so has its groups, can go on with this variant.
bool Run::canSwitch(const Variant &from, const Variant &to) const {
  const bool rowsFit = kernel_.observesGroups || to.info.laneDimension != 0 ||
                       context_.groupCount[0] == 1 ||
                       context_.localSize[0] % to.key.rowMultiple == 0;
  return !to.info.mayWait &&
         (to.info.acceptsAnyRows || (rowsFit && to.info.laneDimension == from.info.laneDimension));
}

uint64_t Run::endOfPhase(uint64_t first, const Variant &variant, const Estimate &rest) const {
  const uint64_t groups = volume(context_.groupCount);
  const uint64_t left = groups - first;
  const uint64_t threads = plan_.seats.count;
  if (variant.info.mayWait || (rest.time && *rest.time < 2 * kPhaseTime * threads))
    return groups;
  if (rest.time && !chooser_.mayChangeWithin(plan_.facts(), plan_.ticket, *rest.time))
    return groups;
  const uint64_t wanted =
      left / (rest.time ? *rest.time / (kPhaseTime * threads) : kFirstPhaseShare);
  const uint64_t size =
      roundUp(std::max<uint64_t>(wanted, 1), threads * variant.info.groupsPerVector);
  return 2 * size > left ? groups : first + size;
}

/// A short launch leaves a core to a build, since a thread that had to share its core would keep
/// the others waiting for a whole time slice. In a long one, they take over its work meanwhile.
SeatRange Run::seatsFor(const Estimate &expected) const {
  SeatRange seats = plan_.seats;
  if (seats.count == 1 || !expected.time || *expected.time >= kTimeSlice * seats.count ||
      !VariantStore::isBuildingInBackground())
    return seats;
  static const uint32_t cores = usableCores();
  if (seats.end() >= cores)
    --seats.count;
  return seats;
}

/// They follow the variant's own scratch memory.
void Run::placeLocalArguments(KernelCall &call, std::byte *block) const {
  call.arguments = std::memcpy(block, plan_.block.data(), plan_.block.size());
  for (const Argument &argument : kernel_.arguments) {
    if (argument.kind != ArgumentKind::LocalPointer)
      continue;
    uint64_t bytes = 0;
    const uint64_t offset = roundUp(call.scratchBytes, kLaunchAlignment);
    std::memcpy(&bytes, block + argument.offset, sizeof bytes);
    std::memcpy(block + argument.offset, &offset, sizeof offset);
    call.scratchBytes = offset + bytes;
  }
}

Nanoseconds Run::runRange(const Variant &variant, uint64_t first, uint64_t end,
                          const Estimate &expected) const {
  KernelCall call{variant.entry,
                  plan_.block.data(),
                  &context_,
                  variant.info.scratchBytes,
                  plan_.code.controlRegister,
                  variant.info.groupsPerVector};
  BlockLine small[2];
  std::vector<BlockLine> large;
  if (plan_.hasLocalArguments) {
    if (plan_.block.size() > sizeof small)
      large.resize(divideUp(plan_.block.size(), sizeof(BlockLine)));
    placeLocalArguments(call, reinterpret_cast<std::byte *>(large.empty() ? small : large.data()));
  }
  if (kernel_.usesGridBarrier)
    return runGroupsTogether(call, end);
  return variant.info.mayWait ? runGroupsInOrder(call, end, plan_.seats)
                              : runGroups(call, first, end, seatsFor(expected), expected);
}

void Run::run() {
  std::optional<LaunchChecker> checker;
  if (settings().check != CheckLevel::Off)
    checker.emplace(plan_.owner, kernel_, plan_.ticket.quick->info.checks, plan_.bounds, context_);
  const LaunchFacts facts = plan_.facts();
  const uint64_t items = volume(context_.globalSize);
  const Variant *variant = &chooser_.pick(facts, plan_.ticket);
  ProfileSpan span("kernel", kernel_.name, "items", items);
  Estimate rest = plan_.estimate();
  regroupFor(*variant, rest);
  const uint64_t groups = volume(context_.groupCount);

  Nanoseconds total = 0;
  for (uint64_t first = 0; first < groups;) {
    const uint64_t end = endOfPhase(first, *variant, rest);
    const Nanoseconds busy = runRange(*variant, first, end, rest);
    total += busy;
    rest = {.time = scaled(busy, groups - end, end - first)};
    const uint64_t done = std::max<uint64_t>(scaled(items, end - first, groups), 1);
    chooser_.record(facts, plan_.ticket, {*variant, busy, done, items, *rest.time});
    first = end;
    if (first < groups)
      if (const Variant &next = chooser_.pick(facts, plan_.ticket); canSwitch(*variant, next))
        variant = &next;
  }

  plan_.code.history.record(items, plan_.work, total);
  if (span.isOn())
    span.addFields(describeLaunch(context_, plan_.hostGroupSize, chooser_.store(), *variant));
  if (checker)
    checker->conclude();
}

} // namespace

void runLaunch(const LaunchPlan &plan, const RuntimeCalls &calls) {
  const DefaultFloatEnvironment environment;
  Run(plan, calls).run();
}

} // namespace lanewise
