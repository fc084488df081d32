#include "cli/commands.h"
#include "cli/compiler.h"
#include "cli/driver.h"
#include "cli/files.h"
#include "cli/kernel_choice.h"
#include "cli/run/fences.h"
#include "cli/run/npy.h"
#include "cli/run/png.h"
#include "cli/run/session.h"
#include "cli/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lanewise::cli {
namespace {

constexpr uint64_t kValuesShown = 8;

struct Output {
  size_t argument;
  std::string path;
};

void requireSavable(const Output &output, const Binding &binding) {
  try {
    if (!binding.isMemory() || binding.array.data.empty())
      throw Error("it is no buffer or image");
    if (hasExtension(output.path, ".png"))
      requirePictureShape(binding.array.shape);
    else if (!hasExtension(output.path, ".npy"))
      throw Error("the name must end in .npy or .png");
    if (hasExtension(output.path, ".png") && !binding.array.type.isNumber())
      throw Error("a PNG cannot hold " + binding.array.type.name());
  } catch (const Error &error) {
    throw UsageError(fmt::format("cannot save argument '{}' as {}: {}", binding.argument.name,
                                 output.path, error.what()));
  }
  requireWritable(output.path);
}

void save(const Output &output, const Binding &binding) {
  if (!hasExtension(output.path, ".png"))
    return writeFile(output.path, encodeNpy(resultOf(binding)));
  const Array picture = pictureOf(binding);
  writeFile(output.path, encodePng(picture));
  if (isTransparent(picture))
    fmt::print(stderr, "lanewise: warning: {} is transparent, as the last channel of '{}' is 0\n",
               output.path, binding.argument.name);
}

void printStart(const Binding &binding) {
  const Array array = resultOf(binding);
  std::vector<std::string> values;
  while (array.type.isNumber() && values.size() < std::min(array.size(), kValuesShown))
    values.push_back(array.text(values.size()));
  if (values.size() < array.size())
    values.emplace_back("...");
  fmt::print("{} = [{}]  {} {}\n", coloured(binding.argument.name, Colour::Bold),
             fmt::join(values, ", "), fmt::join(array.shape, " x "), array.type.name());
}

class RunCommand final : public Command {
  Help help() const override {
    return {
        "run", "Run one kernel on arguments from the command line",
        "lanewise run saxpy.cl --global 1000 a=2 x=x.npy y=y.npy --save y=out.npy\n"
        "lanewise run sum.cl --global 1024 --local 256 in=data.npy out=zeros:4 tile=local:256\n"
        "lanewise run blur.cl --global 640,480 src=photo.png dst=zeros:480,640 --save dst=out.png"};
  }

  void declare(Options &options) override {
    options.add("FILE", file_, "OpenCL C source, or SPIR-V").required();
    options.add("ARGUMENTS", assignments_,
                "n=1024, v=1,2,3,4, x=data.npy, src=photo.png, y=zeros:1024, tile=local:256");
    options.add("--kernel", kernelName_, "Needed if the file has several").valueName("NAME");
    options.addSizes("--global", range_.global, "Work-items in each dimension").required();
    options.addSizes("--local", range_.local, "The size of a work-group");
    options.add("--offset", offset_, "The first global id").valueName("N[,N[,N]]");
    options.add("--save", saves_, "Write an argument to a .npy or .png file").valueName("NAME=OUT");
    options.add("--repeat", repeats_, "Time N launches, each on the same inputs");
    options.addFlag("--check", check_, "Check the kernel's memory accesses and barriers");
    options.addFlag("--integer-images", integerImages_,
                    "An image holds integers where the kernel's use of it does not tell");
    options.addBuildOptions(buildOptions_);
  }

  int run() override {
    if (repeats_ == 0u)
      throw UsageError("--repeat takes a number above 0");
    if (check_)
      enableChecks();
    setenv("LANEWISE_LOG", "1", 1); // The driver says why it refuses a launch.
    cl_device_id device = openDevice();
    const ProgramImage program =
        askOrFail(CompileRequest{readSourceUnit(file_, buildOptions_)}, "compile " + file_).program;
    const KernelManifest kernel = chooseKernel(program.manifest, kernelName_);
    completeRange(kernel);

    const BindingRules rules{deviceInfo<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                             integerImages_};
    std::vector<Binding> bindings = bindArguments(kernel, assignments_, rules);
    std::vector<Output> outputs;
    for (const std::string &word : saves_) {
      const auto [argument, path] = parseAssignment(kernel, word);
      requireSavable(outputs.emplace_back(Output{argument, path}), bindings[argument]);
    }

    reportFaults();
    // Fenced buffers are not aligned as an application's are, which would show in the times.
    Session session(device, program, kernel, bindings, /*fenced=*/!repeats_);
    launch(session, kernel.name);
    session.readResults();
    for (const Output &output : outputs)
      save(output, bindings[output.argument]);
    for (const Binding &binding : bindings)
      if (outputs.empty() && binding.isMemory() && binding.argument.isWritten)
        printStart(binding);
    return 0;
  }

  void completeRange(const KernelManifest &kernel) {
    auto &[global, local, offset] = range_;
    try {
      offset = offset_.empty() ? Shape() : parseShape(offset_);
    } catch (const Error &error) {
      throw UsageError(fmt::format("--offset: {}", error.what()));
    }
    for (const auto &[name, sizes] : {std::pair{"--local", local}, {"--offset", offset}})
      if (!sizes.empty() && sizes.size() != global.size())
        throw UsageError(fmt::format("--global has {} dimensions, but {} has {}", global.size(),
                                     name, sizes.size()));
    if (const std::optional<GroupSize> &required = kernel.attributes.requiredGroupSize) {
      if (local.empty())
        local.assign(required->begin(), required->begin() + global.size());
      Shape full = local;
      full.resize(3, 1);
      if (!std::ranges::equal(full, *required))
        throw UsageError(fmt::format("{} requires the local size {}, but got {}", kernel.name,
                                     fmt::join(*required, ","), fmt::join(local, ",")));
    }
  }

  void launch(Session &session, const std::string &name) const {
    std::vector<double> times;
    {
      const Progress progress("run " + name);
      session.launch(range_); // The first launch compiles, so it is never timed.
      while (times.size() < repeats_.value_or(0))
        times.push_back(session.launch(range_));
    }
    std::ranges::sort(times);
    if (!times.empty())
      fmt::print("{}: median {}, best {}, worst {} in {} launches\n", name,
                 formatSeconds(times[times.size() / 2]), formatSeconds(times.front()),
                 formatSeconds(times.back()), times.size());
  }

  std::string file_, kernelName_, offset_, buildOptions_;
  std::vector<std::string> assignments_, saves_;
  Range range_;
  std::optional<uint32_t> repeats_;
  bool check_ = false;
  bool integerImages_ = false;
};

} // namespace

std::unique_ptr<Command> makeRunCommand() { return std::make_unique<RunCommand>(); }

} // namespace lanewise::cli
