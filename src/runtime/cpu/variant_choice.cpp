#include "runtime/cpu/variant_choice.h"

#include "abi/image_descriptor.h"
#include "runtime/settings.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <cstring>

namespace lanewise {
namespace {

/// After this many variants, a kernel's new local sizes and samplers share a general one.
constexpr uint32_t kMaxSpecialVariants = 6;
constexpr uint64_t kSmallIdLimit = 1 << 30;

template <typename Value> Value argumentValue(const LaunchFacts &launch, const Argument &argument) {
  Value value{};
  std::memcpy(static_cast<void *>(&value), launch.arguments + argument.offset, sizeof value);
  return value;
}

bool areDisjoint(const KernelManifest &kernel, std::span<const MemoryExtent> extents) {
  for (size_t i = 0; i < extents.size(); ++i) {
    if (!kernel.arguments[i].isWritten || !extents[i].start)
      continue;
    for (size_t j = 0; j < extents.size(); ++j)
      if (j != i && overlap(extents[i].start, extents[i].bytes, extents[j].start, extents[j].bytes))
        return false;
  }
  return true;
}

/// Facts that nearly every launch shares, so that they seldom make a second variant.
VariantKey generalKey(const KernelManifest &kernel, const LaunchFacts &launch) {
  const LaunchContext &context = launch.context;
  VariantKey key{.lanes = settings().lanes, .zeroOffset = true, .smallIds = true};
  for (int d = 0; d < 3; ++d) {
    key.zeroOffset &= context.globalOffset[d] == 0;
    key.smallIds &= context.globalOffset[d] + context.globalSize[d] <= kSmallIdLimit;
  }
  uint64_t largest = 0;
  for (const MemoryExtent &extent : launch.extents)
    largest = std::max(largest, extent.bytes);
  if (!kernel.usesDefaultResource && largest != MemoryExtent::kUnknown) {
    key.smallBuffers = largest < kSmallBufferBytes;
    key.disjointBuffers = areDisjoint(kernel, launch.extents);
  }
  return key;
}

std::optional<GroupSize> uniformLocalSize(const LaunchContext &context) {
  GroupSize size{};
  for (int d = 0; d < 3; ++d) {
    if (context.groupCount[d] * context.localSize[d] != context.globalSize[d])
      return std::nullopt;
    size[d] = context.localSize[d];
  }
  return size;
}

void specialise(VariantKey &key, const KernelManifest &kernel, const LaunchFacts &launch) {
  if (kernel.observesGroups)
    key.localSize = uniformLocalSize(launch.context);
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    const Argument &argument = kernel.arguments[index];
    if (argument.kind == ArgumentKind::Sampler)
      key.knownArguments.push_back({index, argumentValue<uint64_t>(launch, argument)});
    else if (argument.kind == ArgumentKind::Image)
      key.knownArguments.push_back(
          {index, argumentValue<const ImageDescriptor *>(launch, argument)->format});
  }
}

} // namespace

VariantChooser::VariantChooser(std::shared_ptr<const ProgramCode> program,
                               const KernelManifest &kernel)
    : store_(std::make_shared<VariantStore>(std::move(program), kernel)) {}

const Variant &VariantChooser::prepare(const LaunchFacts &launch) {
  VariantKey key = generalKey(store_->kernel(), launch);
  specialise(key, store_->kernel(), launch);
  if (const Variant *loaded = store_->find(key); loaded && loaded->entry)
    return *loaded;
  if (specialVariants_ >= kMaxSpecialVariants)
    return store_->build(generalKey(store_->kernel(), launch));
  ++specialVariants_;
  return store_->build(key);
}

const Variant &VariantChooser::pick(const LaunchFacts & /*launch*/, const Variant &prepared) {
  return prepared;
}

void VariantChooser::record(const LaunchFacts & /*launch*/, const Variant & /*variant*/,
                            Nanoseconds /*busy*/) {}

} // namespace lanewise
