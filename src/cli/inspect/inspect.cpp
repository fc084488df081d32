#include "abi/amd_registers.h"
#include "cli/commands.h"
#include "cli/compiler.h"
#include "cli/files.h"
#include "cli/inspect/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lanewise::cli {
namespace {

bool canRunIn(const KernelManifest &kernel, const GroupSize &local) {
  if (const auto &required = kernel.attributes.requiredGroupSize)
    return local == *required;
  return uint64_t{local[0]} * local[1] * local[2] <= kernel.gpu->maxGroupItems;
}

class InspectCommand final : public Command {
public:
  Help help() const override {
    return {"inspect", "Show the manifest of a compiled program, and AMD's registers",
            "lanewise inspect blur.hsaco\n"
            "lanewise inspect blur.ptx --json\n"
            "lanewise inspect blur.o --global 1920,1080 --local 16,16"};
  }

  void declare(Options &options) override {
    options.add("FILE", path_, "A binary of 'lanewise compile', or a program binary").required();
    options.addFlag("--json", json_, "Print JSON");
    options.addSizes("--global", global_, "For AMD, show the registers of a dispatch of this size");
    options.addSizes("--local", local_, "Its group size; by default each kernel's required size");
  }

  int run() override {
    ProgramManifest manifest =
        askOrFail(InspectRequest{readFile(path_)}, "inspect " + path_).program.manifest;
    const TargetInfo *target = findTarget(manifest.target);
    if (!target)
      throw Error(manifest.target.empty()
                      ? path_ + " is not linked yet, and so has no manifest"
                      : fmt::format("{} is for the unknown target {:?}", path_, manifest.target));
    Inspection inspection{.manifest = std::move(manifest), .target = *target};
    if (!global_.empty() || !local_.empty())
      addDispatch(inspection);
    writeFile("-", json_ ? inspectionAsJson(inspection) : inspectionAsText(inspection));
    return 0;
  }

private:
  /// Empty if --local was not given.
  std::optional<GroupSize> localSize(const TargetInfo &target) const {
    if (local_.empty())
      return std::nullopt;
    if (local_.size() != global_.size())
      throw UsageError("--global and --local must have the same number of sizes");
    if (std::ranges::max(local_) > target.maxGroupItems)
      throw UsageError(fmt::format("--local: a group on {} has at most {} work-items", target.name,
                                   target.maxGroupItems));
    GroupSize size{1, 1, 1};
    std::ranges::copy(local_, size.begin());
    return size;
  }

  void addDispatch(Inspection &inspection) const {
    const TargetInfo &target = inspection.target;
    if (target.family != TargetFamily::GcnConfig && target.family != TargetFamily::GcnHsa)
      throw UsageError(fmt::format("--global and --local show registers of AMD's tahiti and later "
                                   "GPUs, but this binary is for {}",
                                   target.name));
    if (global_.empty())
      throw UsageError("--local needs --global");
    if (std::ranges::max(global_) > UINT32_MAX)
      throw UsageError(fmt::format("--global: a size may be at most {}", UINT32_MAX));
    std::array<uint64_t, 3> global{1, 1, 1};
    std::ranges::copy(global_, global.begin());

    const std::optional<GroupSize> given = localSize(target);
    for (const KernelManifest &kernel : inspection.manifest.kernels) {
      const std::optional<GroupSize> local = given ? given : kernel.attributes.requiredGroupSize;
      if (kernel.isKernel && kernel.gpu && local && canRunIn(kernel, *local) &&
          std::ranges::min(*local) != 0)
        inspection.dispatchRegisters[kernel.name] = amd::dispatchRegisters(global, *local);
    }
    if (inspection.dispatchRegisters.empty())
      throw UsageError(given ? fmt::format("no kernel can run in groups of {}; see its required "
                                           "size and largest group",
                                           fmt::join(*given, " x "))
                             : "--global needs --local, since no kernel requires a size");
  }

  std::string path_;
  bool json_ = false;
  std::vector<uint64_t> global_;
  std::vector<uint64_t> local_;
};

} // namespace

std::unique_ptr<Command> makeInspectCommand() { return std::make_unique<InspectCommand>(); }

} // namespace lanewise::cli
