#include "abi/amd_registers.h"
#include "abi/message_schema.h"
#include "abi/targets.h"
#include "cli/commands.h"
#include "cli/compiler.h"
#include "cli/files.h"
#include "runtime/build/target_cpu.h"

#include <fmt/format.h>

#include <filesystem>

namespace lanewise::cli {
namespace {

constexpr auto kForms = schema::names(OutputForm{});

struct AmdFlag {
  const char *name;
  std::optional<uint32_t> AmdProgramBits::*value;
  amd::Field field;
  /// HSA reserves the field.
  bool needsConfigPairs;
};

constexpr std::array<AmdFlag, 5> kAmdFlags{{
    {"--amd-priority", &AmdProgramBits::priority, amd::kPriority, true},
    {"--amd-priv", &AmdProgramBits::privileged, amd::kPrivileged, true},
    {"--amd-debug-mode", &AmdProgramBits::debugMode, amd::kDebugMode, true},
    {"--amd-ieee-mode", &AmdProgramBits::ieeeMode, amd::kIeeeMode, false},
    {"--amd-dx10-clamp", &AmdProgramBits::dx10Clamp, amd::kDx10Clamp, false},
}};

void checkAmdFlag(const AmdFlag &flag, uint32_t value, const TargetInfo &target) {
  const bool hasField = target.family == TargetFamily::GcnConfig ||
                        (target.family == TargetFamily::GcnHsa && !flag.needsConfigPairs &&
                         flag.field.existsIn(target.generation));
  if (!hasField)
    throw UsageError(fmt::format("{}: {} has no {} field that a program can set", flag.name,
                                 target.name, flag.field.name));
  if (value > flag.field.limit())
    throw UsageError(
        fmt::format("{}: expected 0 to {}, but got {}", flag.name, flag.field.limit(), value));
}

const char *fileEnding(TargetFamily family, OutputForm form) {
  const bool isText = form == OutputForm::Assembly;
  if (form == OutputForm::LlvmIr)
    return ".ll";
  switch (family) {
  case TargetFamily::Nvptx:
    return ".ptx";
  case TargetFamily::SpirV:
    return isText ? ".spvasm" : ".spv";
  case TargetFamily::GcnHsa:
    return isText ? ".s" : ".hsaco";
  case TargetFamily::Cpu:
    return isText ? ".s" : ".bin";
  default:
    return isText ? ".s" : ".o";
  }
}

std::string escapeForMake(const std::string &path) {
  std::string escaped;
  for (const char letter : path)
    escaped.append(letter == '$' ? "$" : letter == ' ' || letter == '#' ? "\\" : "") += letter;
  return escaped;
}

std::string makeRule(const std::string &output, const std::vector<Dependency> &dependencies) {
  std::string rule = escapeForMake(output) + ":";
  for (const Dependency &file : dependencies)
    if (!file.digest.empty())
      rule += " " + escapeForMake(file.path);
  return rule + "\n";
}

class CompileCommand final : public Command {
public:
  Help help() const override {
    return {"compile", "Compile OpenCL C or LLVM IR for the CPU or a GPU",
            "lanewise compile blur.cl --target gfx1100\n"
            "lanewise compile blur.cl --target sm_90 -o blur.ptx -cl-std=CL3.0 -D RADIUS=4\n"
            "lanewise compile blur.ll --target tahiti --emit asm -o -"};
  }

  void declare(Options &options) override {
    std::vector<std::string> targets;
    for (const TargetInfo &target : kTargets)
      targets.emplace_back(target.name);
    options.add("FILE", input_, "OpenCL C, LLVM IR (.ll, .bc) or SPIR-V (.spv)").required();
    options.add("--target", request_.target, "What to compile for").choices(targets).required();
    options.add("--emit", form_, "A binary (the default), assembly text or optimised LLVM IR")
        .choices({kForms.begin(), kForms.end()});
    options.add("-o,--output", output_, "Where to write; - is standard output").valueName("FILE");
    options.add("--depfile", depfile_, "Also list the headers that were read, as a rule for make")
        .valueName("FILE");
    options.addBuildOptions(buildOptions_);
    for (const AmdFlag &flag : kAmdFlags)
      options.add(flag.name, request_.amd.*flag.value,
                  fmt::format("AMD's {} field, 0 to {}", flag.field.name, flag.field.limit()));
  }

  int run() override {
    const TargetInfo &target = *findTarget(request_.target);
    for (const AmdFlag &flag : kAmdFlags)
      if (const std::optional<uint32_t> value = request_.amd.*flag.value)
        checkAmdFlag(flag, *value, target);
    request_.form = static_cast<OutputForm>(std::ranges::find(kForms, form_) - kForms.begin());
    request_.unit = readSourceUnit(input_, buildOptions_);
    const TargetCpu cpu = targetCpuForListing();
    request_.cpu = cpu.name;
    request_.lanes = cpu.lanes;

    const std::string output = outputPath(target);
    if (!depfile_.empty()) {
      requireDistinct(depfile_, input_);
      requireWritable(depfile_);
    }
    const Reply reply = askOrFail(request_, fmt::format("compile {} for {}", input_, target.name));
    writeFile(output, reply.code);
    if (!depfile_.empty())
      writeFile(depfile_, makeRule(output, reply.dependencies));
    return 0;
  }

private:
  std::string outputPath(const TargetInfo &target) const {
    namespace fs = std::filesystem;
    std::string path = output_;
    if (path.empty() && input_ == "-")
      return "-";
    if (path.empty())
      path =
          fs::path(input_).filename().replace_extension(fileEnding(target.family, request_.form));
    requireDistinct(path, input_);
    return path;
  }

  std::string input_;
  std::string output_;
  std::string depfile_;
  std::string form_ = "bin";
  std::string buildOptions_;
  TargetRequest request_;
};

} // namespace

std::unique_ptr<Command> makeCompileCommand() { return std::make_unique<CompileCommand>(); }

} // namespace lanewise::cli
