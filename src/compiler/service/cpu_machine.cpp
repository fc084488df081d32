#include "compiler/service/cpu_machine.h"

#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <map>

using namespace llvm;

namespace lanewise {
namespace {

const StringMap<bool> &hostFeatures() {
  static const StringMap<bool> features = sys::getHostCPUFeatures();
  return features;
}

Expected<std::string> featuresOf(StringRef cpu) {
  SmallVector<std::string> list;
  if (cpu.empty()) {
    // A virtual machine may hide features that its CPU's name implies, so absent ones are listed
    // too.
    for (const auto &feature : hostFeatures())
      list.push_back((feature.second ? "+" : "-") + feature.first().str());
  } else if (X86::parseArchX86(cpu, /*Only64Bit=*/true) != X86::CK_None) {
    SmallVector<StringRef> named;
    X86::getFeaturesForCPU(cpu, named, /*NeedPlus=*/true);
    list.append(named.begin(), named.end());
  } else {
    return failure("'" + cpu + "' is not the name of an x86-64 CPU that LLVM knows");
  }
  sort(list);
  return join(list, ",");
}

/// Whether the code generator may use the feature. System features, which hypervisors hide, are
/// not.
bool affectsCode(StringRef feature) {
  return any_of(std::array{"sse", "ssse", "avx", "fma", "bmi", "f16c", "lzcnt", "popcnt", "movbe",
                           "gfni", "xop", "tbm", "egpr", "ndd"},
                [&](StringRef prefix) { return feature.starts_with(prefix); });
}

const Target &x86Target(const Triple &triple) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  std::string unused;
  return *TargetRegistry::lookupTarget(triple, unused);
}

} // namespace

Expected<TargetMachine &> cpuMachine(StringRef cpu, Effort effort) {
  static const Triple triple("x86_64-unknown-linux-gnu");
  static const Target &target = x86Target(triple);
  static std::map<std::string, std::unique_ptr<TargetMachine>> machines;

  std::unique_ptr<TargetMachine> &machine = machines[cpu.str()];
  if (!machine) {
    Expected<std::string> features = featuresOf(cpu);
    if (!features)
      return features.takeError();
    machine.reset(target.createTargetMachine(triple, cpu.empty() ? sys::getHostCPUName() : cpu,
                                             *features, TargetOptions(), Reloc::PIC_));
  }
  machine->setOptLevel(effort == Effort::Tuned ? CodeGenOptLevel::Default : CodeGenOptLevel::Less);
  // Unoptimised code generation turns this on, and leaves it so.
  machine->setFastISel(false);
  return *machine;
}

CpuInfo describeCpu(const TargetMachine &machine) {
  CpuInfo cpu{.lanes = 4};
  for (StringRef feature : split(machine.getTargetFeatureString(), ',')) {
    if (!feature.consume_front("+"))
      continue;
    if (feature == "avx2" || feature == "avx512f")
      cpu.lanes = std::max(cpu.lanes, feature == "avx2" ? 8U : 16U);
    if (cpu.missingFeature.empty() && affectsCode(feature) && !hostFeatures().lookup(feature))
      cpu.missingFeature = feature;
  }
  return cpu;
}

} // namespace lanewise
