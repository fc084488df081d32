#include "runtime/cpu/tuning/variant_keys.h"

#include "abi/image_descriptor.h"
#include "runtime/arguments.h"
#include "runtime/build/target_cpu.h"
#include "runtime/host/machine.h"
#include "runtime/host/settings.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace lanewise {
namespace {

/// Several threads each have such a cache, and a launch seldom touches all of its buffers.
constexpr uint64_t kOwnCacheMultiple = 4;

uint64_t tableBytes(uintptr_t pointer, const MemoryExtent &extent) {
  // A pointer to shared virtual memory may lie anywhere within its extent.
  const bool isTable = extent.bytes <= kMostTableBytes && pointer % kTableAlignment == 0 &&
                       pointer == reinterpret_cast<uintptr_t>(extent.start);
  return isTable ? extent.bytes : 0;
}

uint64_t knownBits(const KernelManifest &kernel, uint32_t index, const LaunchFacts &launch) {
  const Argument &argument = kernel.arguments[index];
  const std::byte *value = launch.arguments + argument.offset;
  if (argument.kind == ArgumentKind::Image) {
    const ImageDescriptor *image = nullptr;
    std::memcpy(static_cast<void *>(&image), value, sizeof(uintptr_t));
    return image->format;
  }
  uint64_t bits = 0;
  std::memcpy(&bits, value, std::min<size_t>(argument.size, sizeof bits));
  return argument.kind == ArgumentKind::Pointer ? tableBytes(bits, launch.extents[index]) : bits;
}

bool holds(const KnownArgument &known, const KernelManifest &kernel, const LaunchFacts &launch) {
  return known.bits == knownBits(kernel, known.index, launch);
}

Footprint footprintOf(const LaunchFacts &launch) {
  // A forced plan is for testing, so half of them bring small launches to the code for large ones.
  if (settings().plan.value_or(0) / kPlanCount % 2 == 1)
    return Footprint::Huge;
  uint64_t bytes = 0;
  for (const MemoryExtent &extent : launch.extents)
    if (extent.bytes != MemoryExtent::kUnknown)
      bytes += extent.bytes;
  if (sharedCacheBytes() != 0 && bytes > sharedCacheBytes())
    return Footprint::Huge;
  return bytes > kOwnCacheMultiple * ownCacheBytes() ? Footprint::Large : Footprint::Small;
}

bool isAlwaysKnown(const Argument &argument) {
  return argument.kind == ArgumentKind::Sampler || argument.kind == ArgumentKind::Image;
}

GroupSize narrow(const uint64_t (&size)[3]) {
  return {static_cast<uint32_t>(size[0]), static_cast<uint32_t>(size[1]),
          static_cast<uint32_t>(size[2])};
}

bool hasUniformGroups(const LaunchContext &context) {
  for (int d = 0; d < 3; ++d)
    if (context.groupCount[d] * context.localSize[d] != context.globalSize[d])
      return false;
  return true;
}

} // namespace

VariantKey generalKey(const KernelManifest &kernel, const LaunchFacts &launch) {
  const LaunchContext &context = launch.context;
  VariantKey key{
      .lanes = targetCpu().lanes, .zeroOffset = true, .smallIds = true, .check = settings().check};
  for (int d = 0; d < 3; ++d) {
    key.zeroOffset &= context.globalOffset[d] == 0;
    key.smallIds &= context.globalOffset[d] + context.globalSize[d] <= kSmallIdLimit;
  }
  if (!kernel.observesGroups && context.groupCount[0] > 1)
    key.rowMultiple = std::gcd(context.localSize[0], kFusedRowMultiple);
  uint64_t largest = 0;
  for (const MemoryExtent &extent : launch.extents)
    largest = std::max(largest, extent.bytes);
  if (!kernel.usesDefaultResource && largest != MemoryExtent::kUnknown) {
    key.smallBuffers = largest < kSmallBufferBytes;
    key.disjointBuffers = areDisjoint(kernel, launch.extents);
  }
  return key;
}

VariantKey specialKey(const KernelManifest &kernel, const LaunchFacts &launch) {
  VariantKey key = generalKey(kernel, launch);
  if (kernel.observesGroups && hasUniformGroups(launch.context))
    key.localSize = narrow(launch.context.localSize);
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index)
    if (isAlwaysKnown(kernel.arguments[index]))
      key.knownArguments.push_back({index, knownBits(kernel, index, launch)});
  return key;
}

VariantKey quickKey(VariantKey key) {
  key.rowMultiple = std::min(key.rowMultiple, key.lanes);
  return key;
}

bool serves(const VariantKey &quick, const VariantInfo &info, const VariantKey &special) {
  const auto holds = [&](bool VariantKey::*fact) { return !(quick.*fact) || special.*fact; };
  // Code with fewer lanes would serve too, but slowly.
  const bool rowsFit = info.acceptsAnyRows
                           ? quick.rowMultiple >= std::min(special.rowMultiple, special.lanes)
                           : quick.rowMultiple == std::min(special.rowMultiple, special.lanes);
  return rowsFit && (!quick.localSize || quick.localSize == special.localSize) &&
         (quick.knownArguments.empty() || quick.knownArguments == special.knownArguments) &&
         holds(&VariantKey::zeroOffset) && holds(&VariantKey::smallIds) &&
         holds(&VariantKey::smallBuffers) && holds(&VariantKey::disjointBuffers);
}

std::optional<VariantKey> likelyKey(const KernelManifest &kernel,
                                    std::optional<GroupSize> localSize) {
  if (kernel.attributes.requiredGroupSize)
    localSize = kernel.attributes.requiredGroupSize;
  if ((kernel.observesGroups && !localSize) || std::ranges::any_of(kernel.arguments, isAlwaysKnown))
    return std::nullopt;
  VariantKey key = generalKey(kernel, {LaunchContext{}, nullptr, {}, {}});
  if (kernel.observesGroups)
    key.localSize = localSize;
  return quickKey(key);
}

VariantKey tunedKey(VariantKey key, std::span<const uint32_t> decisive,
                    const KernelManifest &kernel, const LaunchFacts &launch) {
  key.effort = Effort::Tuned;
  key.footprint = footprintOf(launch);
  key.schedule.plan = settings().plan.value_or(kModelPlan) % kPlanCount;
  if (key.smallIds)
    key.globalSize = narrow(launch.context.globalSize);
  key.safeAccesses.assign(launch.safeAccesses.begin(), launch.safeAccesses.end());
  for (const uint32_t index : decisive)
    key.knownArguments.push_back({index, knownBits(kernel, index, launch)});
  return key;
}

bool agreesWith(const VariantKey &key, const KernelManifest &kernel, const LaunchFacts &launch) {
  return (!key.globalSize || key.globalSize == narrow(launch.context.globalSize)) &&
         std::ranges::includes(launch.safeAccesses, key.safeAccesses) &&
         std::ranges::all_of(key.knownArguments, [&](const KnownArgument &known) {
           return holds(known, kernel, launch);
         });
}

void forgetDifferences(VariantKey &key, const KernelManifest &kernel, const LaunchFacts &launch) {
  key.footprint = std::max(key.footprint, footprintOf(launch));
  if (key.globalSize != narrow(launch.context.globalSize))
    key.globalSize.reset();
  std::erase_if(key.knownArguments,
                [&](const KnownArgument &known) { return !holds(known, kernel, launch); });
  std::erase_if(key.safeAccesses, [&](uint32_t access) {
    return !std::ranges::binary_search(launch.safeAccesses, access);
  });
}

} // namespace lanewise
