#include "runtime/cuda/backend.h"

#include "runtime/cuda/executable.h"
#include "runtime/cuda/launch.h"
#include "runtime/support/arithmetic.h"

#include <cstdio>

namespace lanewise {
namespace {

using namespace nvidia;

constexpr uint64_t kLocalBytes = 48 << 10;

class CudaBackend final : public Backend {
public:
  explicit CudaBackend(int number)
      : gpu_(number), capabilities_{.type = CL_DEVICE_TYPE_GPU,
                                    .computeUnits = gpu_.attribute(Attribute::Multiprocessors),
                                    .memoryBytes = gpu_.memoryBytes(),
                                    .maxAllocationBytes = gpu_.memoryBytes() / 2,
                                    .localBytes = kLocalBytes,
                                    .maxGroupItems = gpu_.target().maxGroupItems,
                                    .sharedMemory = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
                                    .maxGroupDepth = gpu_.target().maxGroupDepth,
                                    .target = &gpu_.target()} {}

  Capabilities capabilities() const override { return capabilities_; }
  Identity identity() const override {
    return {gpu_.name(), gpu_.attribute(Attribute::CacheBytes)};
  }
  uint32_t megahertz() const override { return gpu_.attribute(Attribute::Kilohertz) / 1000; }
  SeparateMemory *separateMemory() override { return &gpu_; }

  Ref<Executable> load(std::shared_ptr<const ProgramCode> code) override {
    return make<GpuExecutable>(gpu_, code);
  }

  /// Each variant is compiled for one size of group, so registers never limit it.
  KernelLimits limitsOf(const KernelManifest &kernel) const override {
    const auto &required = kernel.attributes.requiredGroupSize;
    const uint64_t items =
        std::min<uint64_t>(required ? volume(*required) : UINT32_MAX, capabilities_.maxGroupItems);
    return {static_cast<uint32_t>(items), gpu_.target().waveWidth, capabilities_.computeUnits};
  }

  Extent suggestLocalSize(const KernelManifest &kernel, const Extent &global) const override {
    return nvidia::suggestLocalSize(gpu_.target(), kernel, global);
  }

  Ref<Launch> prepareLaunch(const LaunchRequest &request) override {
    return makeGpuLaunch(request);
  }

  Progress copy(const Place &to, const Place &from, const Extent &size,
                Completion & /*completion*/) override {
    gpu_.copy(to.box, from.box, size);
    return Progress::Done;
  }

  Progress fill(const Place &to, const Pattern &pattern, const Extent &size,
                Completion & /*completion*/) override {
    gpu_.fill(to.box, pattern, size);
    return Progress::Done;
  }

private:
  Gpu gpu_;
  Capabilities capabilities_;
};

void attempt(FunctionRef<void()> work) {
  try {
    work();
  } catch (const Failure &failure) {
    std::fprintf(stderr, "lanewise: no NVIDIA device: %s\n", failure.reason.c_str());
  }
}

} // namespace

std::vector<std::unique_ptr<Backend>> makeCudaBackends() {
  int count = 0;
  attempt([&] {
    library().initialise(0);
    library().countDevices(&count);
  });
  std::vector<std::unique_ptr<Backend>> backends;
  for (int number = 0; number < count; ++number)
    attempt([&] { backends.push_back(std::make_unique<CudaBackend>(number)); });
  return backends;
}

} // namespace lanewise
