#include "runtime/cpu/backend.h"

#include "runtime/build/target_cpu.h"
#include "runtime/cpu/executable.h"
#include "runtime/cpu/grouping.h"
#include "runtime/cpu/launch.h"
#include "runtime/host/machine.h"
#include "runtime/host/settings.h"
#include "runtime/host/transfer.h"

namespace lanewise {
namespace {

/// Less memory than this has no whole huge page to place.
constexpr uint64_t kSmallestClaim = 4 << 20;

class CpuBackend final : public Backend {
public:
  explicit CpuBackend(SeatRange seats) : seats_(seats) {}

  Capabilities capabilities() const override {
    return {.type = CL_DEVICE_TYPE_CPU,
            .computeUnits = seats_.count,
            .memoryBytes = usableMemoryBytes(),
            .maxAllocationBytes = usableMemoryBytes() / 2,
            .localBytes = kMaxLocalBytes,
            .maxGroupItems = kMaxGroupItems,
            .sharedMemory = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                            CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS};
  }

  Identity identity() const override { return {cpuBrand(), ownCacheBytes()}; }
  uint32_t megahertz() const override { return cpuMegahertz(); }

  std::string whyNot(const ProgramManifest &program) const override {
    for (const KernelManifest &kernel : program.kernels)
      if (const Denormals mode = kernel.floatMode.f32.denormals;
          mode != Denormals::Keep && mode != Denormals::Flush && !flushesOneSideAlone())
        return "this CPU flushes denormal operands and results only together";
    return "";
  }

  Ref<Executable> load(std::shared_ptr<const ProgramCode> code) override {
    return make<CpuExecutable>(code);
  }

  KernelLimits limitsOf(const KernelManifest &kernel) const override {
    return {maxGroupItems(kernel), kernel.subGroupItems(targetCpu().lanes), seats_.count};
  }

  Extent suggestLocalSize(const KernelManifest &kernel, const Extent &global) const override {
    return lanewise::suggestLocalSize(kernel, global, seats_.count);
  }

  Ref<Launch> prepareLaunch(const LaunchRequest &request) override {
    return makeCpuLaunch(request, seats_);
  }

  Progress copy(const Place &to, const Place &from, const Extent &size,
                Completion & /*completion*/) override {
    copyBox(seats_, to.box, from.box, size);
    return Progress::Done;
  }

  Progress fill(const Place &to, const Pattern &pattern, const Extent &size,
                Completion & /*completion*/) override {
    fillBox(seats_, to.box, pattern, size);
    return Progress::Done;
  }

  void claim(std::span<std::byte> memory) override {
    if (memory.size() >= kSmallestClaim)
      topology().placePages(seats_, memory);
  }

  std::unique_ptr<Backend> part(uint32_t firstUnit, uint32_t units) override {
    return std::make_unique<CpuBackend>(SeatRange{seats_.first + firstUnit, units});
  }

  std::vector<uint32_t> unitsBy(AffinityDomain kind) const override {
    std::vector<uint32_t> units;
    for (const SeatRange part : topology().partition(seats_, kind))
      units.push_back(part.count);
    return units;
  }

private:
  SeatRange seats_;
};

} // namespace

std::unique_ptr<Backend> makeCpuBackend() {
  return std::make_unique<CpuBackend>(SeatRange{0, settings().threads});
}

} // namespace lanewise
