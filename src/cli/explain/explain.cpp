#include "abi/targets.h"
#include "cli/commands.h"
#include "cli/compiler.h"
#include "cli/explain/report.h"
#include "cli/files.h"
#include "cli/kernel_choice.h"
#include "runtime/build/target_cpu.h"

#include <fmt/format.h>

namespace lanewise::cli {
namespace {

class ExplainCommand final : public Command {
  Help help() const override {
    return {"explain", "Show, line by line, how the kernels in a file run on SIMD lanes",
            "lanewise explain spmv.cl\n"
            "lanewise explain sgemm.cl --local 16,16 -D TILE=16 --html -o sgemm.html"};
  }

  void declare(Options &options) override {
    options.add("FILE", file_, "OpenCL C source").required();
    options.add("--kernel", kernelName_, "Only this kernel").valueName("NAME");
    options.addSizes("--local", local_, "The local size that the host will use");
    options.addFlag("--json", json_, "Write JSON");
    options.addFlag("--html", html_, "Write one self-contained web page");
    options.add("-o,--output", output_, "Write here, and not to standard output").valueName("OUT");
    options.addBuildOptions(buildOptions_);
  }

  int run() override {
    if (json_ && html_)
      throw UsageError("choose one of --json and --html");
    requireDistinct(output_, file_);
    const SourceUnit unit = readSourceUnit(file_, buildOptions_);
    if (unit.language != Language::OpenClC)
      throw UsageError(fmt::format("explain needs OpenCL C source, which {} is not", file_));
    const ProgramImage program = askOrFail(CompileRequest{unit}, "compile " + file_).program;

    cpu_ = targetCpuForListing();
    Report report(unit);
    for (const KernelManifest &kernel : chooseKernels(program.manifest, kernelName_))
      report.explain(
          {.bitcode = program.bitcode, .kernel = kernel, .cpu = cpu_.name, .key = keyFor(kernel)});
    if (output_ != "-")
      setenv("NO_COLOR", "1", 1);
    writeFile(output_, json_   ? renderJson(report)
                       : html_ ? renderHtml(unit.name, {&report, 1})
                               : renderText(report));
    return 0;
  }

  VariantKey keyFor(const KernelManifest &kernel) const {
    VariantKey key = typicalKey(kernel, cpu_.lanes);
    if (!key.localSize && !local_.empty()) {
      const uint32_t most = findTarget("cpu")->maxGroupItems;
      GroupSize &size = key.localSize.emplace(GroupSize{1, 1, 1});
      std::ranges::transform(local_, size.begin(),
                             [&](uint64_t n) { return std::min<uint64_t>(n, most + 1); });
      if (uint64_t{size[0]} * size[1] * size[2] > most)
        throw UsageError(fmt::format("--local: a group may have at most {} work-items", most));
    }
    if (!kernel.observesGroups)
      key.localSize.reset();
    return key;
  }

  TargetCpu cpu_;
  std::string file_, kernelName_, buildOptions_;
  std::string output_ = "-";
  std::vector<uint64_t> local_;
  bool json_ = false;
  bool html_ = false;
};

} // namespace

std::unique_ptr<Command> makeExplainCommand() { return std::make_unique<ExplainCommand>(); }

} // namespace lanewise::cli
