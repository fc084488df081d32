#include "runtime/cuda/launch.h"

#include "abi/cpu_launch.h"
#include "runtime/cuda/executable.h"
#include "runtime/host/printf_output.h"
#include "runtime/image.h"
#include "runtime/support/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

namespace lanewise::nvidia {
namespace {

constexpr uint64_t kUsualGroupItems = 256;
constexpr uint32_t kPrintfBytes = (16 << 20) - sizeof(PrintfBufferHeader);

/// For a kernel that cannot tell, so that the last groups may be partial.
Extent fullWarps(const TargetInfo &target, const Extent &global) {
  Extent local{std::min(std::bit_ceil(global[0]), kUsualGroupItems), 1, 1};
  local[1] = std::min(std::bit_ceil(global[1]), kUsualGroupItems / local[0]);
  local[2] = std::min<uint64_t>(
      {std::bit_ceil(global[2]), kUsualGroupItems / volume(local), target.maxGroupDepth});
  // Small launches then share one variant.
  return global[1] * global[2] == 1 ? Extent{kUsualGroupItems, 1, 1} : local;
}

class GpuLaunch final : public Launch {
public:
  explicit GpuLaunch(const LaunchRequest &request);

  Progress start(Backend &backend, Completion &completion) const override;
  /// Launches that print would each hold a large buffer while they wait.
  bool joinsStream() const override;

private:
  /// The parameters of one run, and the memory that they point to.
  struct Run {
    std::vector<std::byte> block;
    std::vector<void *> parameters;
    std::vector<std::shared_ptr<std::byte>> borrowed;
    std::byte *printed = nullptr;
    std::byte *firstGroup = nullptr;
    uint32_t sharedBytes = 0;
  };

  Gpu &gpu() const { return static_cast<GpuExecutable &>(executable()).gpu(); }
  bool areBuffersDisjoint() const;
  VariantKey key() const;
  std::byte *lend(Run &run, uint64_t bytes, std::span<const std::byte> start) const;
  void setArgument(Run &run, size_t index) const;
  void setImplicit(Run &run, const ImplicitArgument &argument) const;
  void startGroups(Run &run) const;
  void print(const std::byte *buffer) const;

  const Context &context_;
  Arguments arguments_;
  NDRange range_;
  Extent local_{1, 1, 1};
  Extent groups_{};
  std::byte *variables_ = nullptr;
  /// Null for an empty range.
  const Variant *variant_ = nullptr;
};

GpuLaunch::GpuLaunch(const LaunchRequest &request)
    : Launch(request), context_(request.context), arguments_(request.arguments),
      range_(request.range) {
  if (volume(range_.global) == 0)
    return;
  if (range_.local)
    local_ = *range_.local;
  else
    local_ = kernel().observesGroups ? suggestLocalSize(gpu().target(), kernel(), range_.global)
                                     : fullWarps(gpu().target(), range_.global);
  std::ranges::transform(range_.global, local_, groups_.begin(), divideUp);
  if (kernel().usesGridBarrier && volume(groups_) > gpu().attribute(Attribute::Multiprocessors))
    context_.refuse(
        CL_OUT_OF_RESOURCES,
        "kernel '" + kernel().name +
            "' uses grid_barrier(), so it can have only one group for each compute unit");
  auto &program = static_cast<GpuExecutable &>(executable());
  variables_ = program.variablesOnGpu(context_);
  variant_ = &program.variantOf(kernel(), key(), context_);
}

/// Views of one buffer overlap on the GPU just as they do on the host.
bool GpuLaunch::areBuffersDisjoint() const {
  std::vector<MemoryExtent> extents;
  for (const Arguments::Binding &binding : arguments_.bindings())
    extents.push_back(binding.memory
                          ? MemoryExtent{binding.memory->address(), binding.memory->size()}
                          : binding.shared);
  return !kernel().usesDefaultResource && areDisjoint(kernel(), extents);
}

VariantKey GpuLaunch::key() const {
  VariantKey key{.localSize = GroupSize{},
                 .zeroOffset = true,
                 .smallIds = true,
                 .uniformGroups = true,
                 .disjointBuffers = areBuffersDisjoint()};
  for (int d = 0; d < 3; ++d) {
    (*key.localSize)[d] = local_[d];
    key.zeroOffset &= range_.offset[d] == 0;
    key.smallIds &= range_.global[d] <= kSmallIdLimit;
    key.uniformGroups &= range_.global[d] % local_[d] == 0;
    key.isSplit |= groups_[d] > gpu().maxGroups()[d];
  }
  return key;
}

std::byte *GpuLaunch::lend(Run &run, uint64_t bytes, std::span<const std::byte> start) const {
  std::byte *memory = run.borrowed.emplace_back(gpu().borrow(bytes)).get();
  gpu().upload(memory, start.data(), start.size());
  return memory;
}

void GpuLaunch::setArgument(Run &run, size_t index) const {
  const Argument &placed = variant_->kernel().arguments[index];
  std::byte *place = &run.block[placed.offset];
  run.parameters.push_back(place);
  std::memcpy(place, &arguments_.block()[kernel().arguments[index].offset], placed.size);
  if (placed.kind == ArgumentKind::LocalPointer) {
    const auto offset = static_cast<uint32_t>(roundUp(run.sharedBytes, kLaunchAlignment));
    std::memcpy(place, &offset, sizeof offset);
    run.sharedBytes = offset + arguments_.bindings()[index].localBytes;
  } else if (const Memory *memory = memories()[index].get()) {
    std::byte *address = memory->address(&gpu());
    if (memory->isImage()) {
      ImageDescriptor image = static_cast<const Image *>(memory)->descriptor();
      image.pixels = reinterpret_cast<uintptr_t>(address);
      address = lend(run, sizeof image, std::as_bytes(std::span(&image, 1)));
    }
    std::memcpy(place, static_cast<const void *>(&address), sizeof address);
  }
}

void GpuLaunch::setImplicit(Run &run, const ImplicitArgument &argument) const {
  std::byte *place = &run.block[*argument.offset];
  run.parameters.push_back(place);
  const auto set = [place](const auto &value) {
    std::memcpy(place, static_cast<const void *>(&value), sizeof value);
  };
  switch (argument.value) {
  case ImplicitValue::GlobalSize:
    return set(range_.global);
  case ImplicitValue::GlobalOffset:
    return set(range_.offset);
  case ImplicitValue::GroupCount:
    return set(groups_);
  case ImplicitValue::StageInOrigin:
    return set(arguments_.executionInfo.stageInOrigin.value_or(range_.offset));
  case ImplicitValue::StageInSize:
    return set(arguments_.executionInfo.stageInSize.value_or(range_.global));
  case ImplicitValue::WorkDimensions:
    return set(range_.dimensions);
  case ImplicitValue::ProgramVariables:
    return set(variables_);
  case ImplicitValue::SyncBuffer:
    return set(lend(run, kSyncBufferBytes, std::array<std::byte, kSyncBufferBytes>{}));
  case ImplicitValue::PrintfBuffer: {
    const PrintfBufferHeader header{.used = 0, .capacity = kPrintfBytes};
    run.printed = lend(run, sizeof header + kPrintfBytes, std::as_bytes(std::span(&header, 1)));
    return set(run.printed);
  }
  case ImplicitValue::FirstGroup:
    run.firstGroup = place;
    return;
  default:
    fail(CL_INVALID_PROGRAM_EXECUTABLE);
  }
}

/// In as many launches as CUDA's limits demand.
void GpuLaunch::startGroups(Run &run) const {
  const Extent &most = gpu().maxGroups();
  Extent first{};
  for (first[2] = 0; first[2] < groups_[2]; first[2] += most[2])
    for (first[1] = 0; first[1] < groups_[1]; first[1] += most[1])
      for (first[0] = 0; first[0] < groups_[0]; first[0] += most[0]) {
        if (run.firstGroup)
          std::memcpy(run.firstGroup, first.data(), sizeof first);
        const auto start = [&](const auto &call, auto... rest) {
          const auto count = [&](int d) { return std::min(groups_[d] - first[d], most[d]); };
          call(variant_->function, count(0), count(1), count(2), local_[0], local_[1], local_[2],
               run.sharedBytes, gpu().kernelStream(), run.parameters.data(), rest...);
        };
        if (kernel().usesGridBarrier)
          start(library().launchTogether);
        else
          start(library().launch, nullptr);
      }
}

void GpuLaunch::print(const std::byte *buffer) const {
  PrintfBufferHeader header{};
  gpu().download(reinterpret_cast<std::byte *>(&header), buffer, sizeof header);
  std::vector<uint8_t> records(std::min(header.used, kPrintfBytes));
  gpu().download(reinterpret_cast<std::byte *>(records.data()), buffer + sizeof header,
                 records.size());
  const std::string text = formatPrintfRecords(variant_->manifest.printfFormats, records);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

bool GpuLaunch::joinsStream() const { return variant_ && variant_->manifest.printfFormats.empty(); }

Progress GpuLaunch::start(Backend & /*backend*/, Completion &completion) const {
  if (!variant_)
    return Progress::Done;
  const auto run = std::make_shared<Run>(
      Run{.block = std::vector<std::byte>(variant_->kernel().argumentBlockBytes)});
  for (size_t index = 0; index < memories().size(); ++index)
    setArgument(*run, index);
  for (const ImplicitArgument &argument : variant_->kernel().implicitArguments)
    if (argument.offset)
      setImplicit(*run, argument);
  const auto conclude = [this, run] {
    if (run->printed)
      print(run->printed);
  };
  gpu().use(
      [&] {
        startGroups(*run);
        completion.enterStream();
        gpu().afterKernels(context_, conclude, completion);
      },
      &context_);
  return Progress::Pending;
}

} // namespace

Extent suggestLocalSize(const TargetInfo &target, const KernelManifest &kernel,
                        const Extent &global) {
  if (const auto &required = kernel.attributes.requiredGroupSize)
    return {(*required)[0], (*required)[1], (*required)[2]};
  if (const auto &hint = kernel.attributes.groupSizeHint) {
    const Extent hinted{(*hint)[0], (*hint)[1], (*hint)[2]};
    const auto divides = [](uint64_t part, uint64_t whole) {
      return part != 0 && whole % part == 0;
    };
    if (std::ranges::equal(hinted, global, divides) && volume(hinted) <= target.maxGroupItems &&
        hinted[2] <= target.maxGroupDepth)
      return hinted;
  }
  Extent local{1, 1, 1};
  for (int d = 0; d < 3 && global[d] != 0; ++d) {
    const uint64_t step = d == 0 && global[0] % target.waveWidth == 0 ? target.waveWidth : 1;
    uint64_t size = std::min({global[d], kUsualGroupItems / volume(local),
                              d == 2 ? target.maxGroupDepth : kUsualGroupItems});
    while (global[d] % size != 0)
      size -= step;
    local[d] = size;
  }
  return local;
}

Ref<Launch> makeGpuLaunch(const LaunchRequest &request) { return make<GpuLaunch>(request); }

} // namespace lanewise::nvidia
