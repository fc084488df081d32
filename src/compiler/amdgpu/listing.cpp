// LLVM prints each function in this form; the first part only without HSA, the third only with it:
//
//   .section .AMDGPU.config      .long ADDRESS, .long VALUE, ...
//   ; -- Begin function NAME     the code
//   .amdhsa_kernel NAME          the descriptor's directives
//   .section .AMDGPU.csdata      ; Figure: N, ...
#include "compiler/amdgpu/listing.h"

#include "abi/amd_registers.h"
#include "compiler/gpu/gpu_program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral kConfigSection = "\t.section\t.AMDGPU.config,\"\",@progbits";
constexpr StringLiteral kFunctionStart = "; -- Begin function ";
constexpr StringLiteral kDimensionNames = "XYZ";

constexpr StringLiteral kUserRegisterDirective = ".amdhsa_user_sgpr_";
constexpr uint32_t kHiddenBytes = 256;

struct UserRegisters {
  StringLiteral directive;
  ImplicitValue value;
  unsigned count;
};

/// Those that are enabled lie in this order from s0 on.
constexpr auto kUserRegisters = std::to_array<UserRegisters>({
    {"private_segment_buffer", ImplicitValue::ScratchDescriptor, 4},
    {"dispatch_ptr", ImplicitValue::DispatchPacket, 2},
    {"queue_ptr", ImplicitValue::Queue, 2},
    {"kernarg_segment_ptr", ImplicitValue::ArgumentBlock, 2},
    {"dispatch_id", ImplicitValue::DispatchId, 2},
    {"flat_scratch_init", ImplicitValue::FlatScratch, 2},
});

class Listing {
public:
  Listing(const Module &module, const TargetMachine &machine, const AmdProgramBits &bits,
          ProgramManifest &manifest)
      : module_(module), subtarget_(*machine.getMCSubtargetInfo()), bits_(bits),
        manifest_(manifest) {}

  std::string complete(StringRef listing) {
    for (rest_ = listing; !rest_.empty();) {
      const StringRef line = takeLine();
      if (line == kConfigSection) {
        takeConfig();
        continue;
      }
      if (line.contains(kFunctionStart))
        beginFunction(line.split(kFunctionStart).second);
      if (line.ltrim().starts_with(".value_kind:")) {
        rewriteValueKind(line);
        continue;
      }
      if (!entry_ || !(rewriteFigure(line) || rewriteDirective(line.ltrim())))
        out_ << line << '\n';
    }
    endFunction();
    return std::move(text_);
  }

private:
  StringRef takeLine() {
    StringRef line;
    std::tie(line, rest_) = rest_.split('\n');
    return line;
  }

  uint32_t takeWord() {
    uint32_t word = 0;
    const StringRef line = takeLine();
    if (line.rsplit('\t').second.getAsInteger(10, word))
      reportFatalInternalError("a program register is not constant:" + line);
    return word;
  }

  void takeConfig() {
    config_.clear();
    while (rest_.starts_with("\t.long\t"))
      config_.push_back({takeWord(), takeWord()});
  }

  uint32_t isSet(StringRef attribute) const {
    return function_->getFnAttribute(attribute).getValueAsBool();
  }

  /// Functions that only kernels call get no config record.
  void beginFunction(StringRef name) {
    endFunction();
    function_ = module_.getFunction(name);
    entry_ = isEntryPoint(*function_) ? &recordOf(manifest_, name) : nullptr;
    if (!entry_ || config_.empty())
      return;

    uint32_t &rsrc1 = config_.front().value;
    amd::kPriority.set(rsrc1, bits_.priority.value_or(0));
    amd::kFloatMode.set(rsrc1, amd::encodeFloatMode(entry_->floatMode));
    amd::kPrivileged.set(rsrc1, bits_.privileged.value_or(0));
    amd::kDx10Clamp.set(rsrc1, isSet("amdgpu-dx10-clamp"));
    amd::kDebugMode.set(rsrc1, bits_.debugMode.value_or(0));
    amd::kIeeeMode.set(rsrc1, isSet("amdgpu-ieee"));
    if (const auto &size = entry_->attributes.requiredGroupSize)
      for (uint32_t dimension = 0; dimension < 3; ++dimension)
        config_.push_back(
            {amd::kComputeNumThreadX + dimension * amd::kDimensionStride, (*size)[dimension]});

    out_ << kConfigSection << '\n';
    for (const RegisterValue &setting : config_)
      out_ << formatv("\t.long\t{0}\n\t.long\t{1}\n", setting.address, setting.value);
    out_ << "\t.text\n";
  }

  /// For these kinds ROCm would pass a descriptor of the hardware's.
  void rewriteValueKind(StringRef line) {
    const auto [key, kind] = line.rsplit(' ');
    out_ << key << ' '
         << StringSwitch<StringRef>(kind)
                .Case("image", "global_buffer")
                .Case("sampler", "by_value")
                .Default(kind)
         << '\n';
  }

  bool rewriteDirective(StringRef line) {
    const auto [name, value] = line.split(' ');
    if (name == ".amdhsa_kernel" && !isASCII(value)) {
      // LLVM prints this name without the quotes that its assembler needs.
      out_ << formatv("\t{0} \"{1}\"\n", name, value);
      return true;
    }
    if (name == ".amdhsa_kernarg_size" || name.starts_with(kUserRegisterDirective))
      figures_[name] = std::stoul(value.str());
    const bool isSingle = name == ".amdhsa_float_round_mode_32";
    if (!isSingle && name != ".amdhsa_float_round_mode_16_64")
      return false;
    const PrecisionMode &mode = isSingle ? entry_->floatMode.f32 : entry_->floatMode.f64;
    out_ << formatv("\t\t{0} {1}\n", name, static_cast<unsigned>(mode.rounding));
    return true;
  }

  bool rewriteFigure(StringRef line) {
    if (!line.consume_front("; "))
      return false;
    auto [name, rest] = line.split(' ');
    rest.consume_front("= ");
    name.consume_back(":");
    uint32_t value = 0;
    if (rest.consumeInteger(10, value))
      return false;
    figures_[name] = value;

    if (name == "TotalNumSgprs") {
      out_ << formatv("; NumSgprs: {0}\n", value);
    } else if (name == "FloatMode") {
      out_ << formatv("; FloatMode: {0}\n", amd::encodeFloatMode(entry_->floatMode));
    } else if (name == "IeeeMode") {
      out_ << formatv("; IeeeMode: {0}\n", isSet("amdgpu-ieee"));
      if (const auto &size = entry_->attributes.requiredGroupSize)
        for (const auto [dimension, items] : zip(kDimensionNames, *size))
          out_ << formatv("; NumThread{0}: {1}\n", dimension, items);
    } else {
      return false;
    }
    return true;
  }

  std::string localIdRegisters() const {
    const unsigned last = figures_.lookup("COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT");
    return last == 0 || subtarget_.checkFeatures("+packed-tid") ? "v0"
                                                                : formatv("v[0:{0}]", last).str();
  }

  /// The ids that are enabled follow the user SGPRs.
  std::string groupIdRegisters() const {
    if (subtarget_.checkFeatures("+architected-sgprs"))
      return "ttmp9,ttmp7";
    SmallVector<std::string> names;
    unsigned next = figures_.lookup("COMPUTE_PGM_RSRC2:USER_SGPR");
    for (const char dimension : kDimensionNames)
      if (figures_.lookup(formatv("COMPUTE_PGM_RSRC2:TGID_{0}_EN", dimension).str()) != 0)
        names.push_back(formatv("s{0}", next++));
    return join(names, ",");
  }

  void list(const ImplicitArgument &argument) {
    if (!is_contained(map_range(entry_->implicitArguments, std::mem_fn(&ImplicitArgument::value)),
                      argument.value))
      entry_->implicitArguments.push_back(argument);
  }

  /// Without HSA there is only the block's address.
  void listUserRegisters(bool isHsa) {
    unsigned next = 0;
    for (const auto &[name, value, count] : kUserRegisters)
      if (isHsa ? figures_.lookup((kUserRegisterDirective + name).str()) != 0
                : value == ImplicitValue::ArgumentBlock) {
        list({.value = value, .registerName = formatv("s[{0}:{1}]", next, next + count - 1)});
        next += count;
      }
  }

  /// The code generator adds reads of the argument block that the IR does not show.
  void listLateArguments(bool isHsa) {
    if (!isHsa) {
      // It finds a work-item's share of a private array that it has moved to local memory by the
      // group's size.
      if (entry_->localBytes != 0)
        list({.value = ImplicitValue::EnqueuedLocalSize, .offset = 24, .elementBytes = 4});
      return;
    }
    if (function_->hasFnAttribute("amdgpu-no-implicitarg-ptr"))
      return;
    const uint32_t hidden = entry_->argumentBlockBytes - kHiddenBytes;
    if (!subtarget_.checkFeatures("+aperture-regs")) {
      list({.value = ImplicitValue::PrivateBase, .offset = hidden + 192, .elementBytes = 4});
      list({.value = ImplicitValue::LocalBase, .offset = hidden + 196, .elementBytes = 4});
    }
  }

  void endFunction() {
    if (!entry_)
      return;
    GpuUsage &usage = *entry_->gpu;
    usage.scalarRegisters = figures_.lookup("TotalNumSgprs");
    usage.vectorRegisters = std::max(figures_.lookup("NumVgprs"), figures_.lookup("TotalNumVgprs"));
    usage.occupancy = figures_.lookup("Occupancy");
    usage.codeBytes = figures_.lookup("codeLenInByte");
    entry_->localBytes = figures_.lookup("LDSByteSize");
    entry_->privateBytes = figures_.lookup("ScratchSize");
    if (const auto size = figures_.find(".amdhsa_kernarg_size"); size != figures_.end()) {
      // If the optimiser removed every use of the hidden arguments, the block ends before them.
      entry_->argumentBlockBytes = size->second;
      erase_if(entry_->implicitArguments, [&](const ImplicitArgument &argument) {
        return argument.offset >= entry_->argumentBlockBytes;
      });
    }
    if (entry_->isKernel) {
      const bool isHsa = figures_.contains(".amdhsa_kernarg_size");
      if (figures_.lookup("COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT") != 0)
        list({.value = ImplicitValue::LocalId});
      for (ImplicitArgument &argument : entry_->implicitArguments)
        if (!argument.offset)
          argument.registerName =
              argument.value == ImplicitValue::LocalId ? localIdRegisters() : groupIdRegisters();
      listUserRegisters(isHsa);
      listLateArguments(isHsa);
    }
    figures_.clear();
  }

  const Module &module_;
  const MCSubtargetInfo &subtarget_;
  const AmdProgramBits &bits_;
  ProgramManifest &manifest_;
  StringRef rest_;
  std::string text_;
  raw_string_ostream out_{text_};
  // Of the current function.
  const Function *function_ = nullptr;
  KernelManifest *entry_ = nullptr;
  std::vector<RegisterValue> config_;
  StringMap<uint32_t> figures_;
};

} // namespace

std::string completeListing(StringRef listing, const Module &module, const TargetMachine &machine,
                            const AmdProgramBits &bits, ProgramManifest &manifest) {
  return Listing(module, machine, bits, manifest).complete(listing);
}

} // namespace lanewise
