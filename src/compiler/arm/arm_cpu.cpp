#include "compiler/arm/arm_cpu.h"

#include "abi/arm_cpu.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr auto kFeatures = std::to_array<StringRef>({"lse", "rcpc", "fullfp16", "dotprod", "sve2"});

ArmCpu modelNamed(StringRef name) {
  if (name == StringRef(kArmHost)) {
    const StringRef own = sys::getHostCPUName();
    return {.model = AArch64::parseCpu(own) ? own.str() : "generic"};
  }
  ArmCpu cpu{.model = name.str()};
  AArch64::ExtensionSet extensions;
  extensions.addCPUDefaults(*AArch64::parseCpu(name));
  std::vector<StringRef> implied;
  extensions.toLLVMFeatureList(implied);
  for (const StringRef feature : kFeatures)
    if (is_contained(implied, ("+" + feature).str()))
      cpu.features.insert(feature.str());
  if (extensions.Enabled.test(AArch64::AEK_SVE))
    cpu.sveBits = StringSwitch<unsigned>(name)
                      .Case("a64fx", 512)
                      .Cases({"neoverse-v1", "fujitsu-monaka"}, 256)
                      .Default(128);
  return cpu;
}

} // namespace

std::string ArmCpu::missingFrom(const ArmCpu &machine) const {
  if (sveBits != 0 && sveBits != machine.sveBits)
    return "SVE of " + std::to_string(sveBits) + " bits";
  const auto missing = find_if(
      features, [&](const std::string &feature) { return !machine.features.contains(feature); });
  return missing == features.end() ? "" : *missing;
}

bool namesArmCpu(StringRef text) {
  const StringRef name = text.split('+').first;
  return name == StringRef(kArmHost) || AArch64::parseCpu(name);
}

Expected<ArmCpu> parseArmCpu(StringRef text) {
  ArmCpu cpu = modelNamed(text.split('+').first);
  for (const StringRef feature : drop_begin(split(text, '+'))) {
    if (is_contained(kFeatures, feature))
      cpu.features.insert(feature.str());
    else if (feature == "nosve")
      cpu.sveBits = 0;
    else if (StringRef bits = feature; !bits.consume_front(kSveFeature) ||
                                       bits.getAsInteger(10, cpu.sveBits) ||
                                       !is_contained({128U, 256U, 512U}, cpu.sveBits))
      return failure("'" + feature + "' is none of " + join(kFeatures, ", ") +
                     ", sve128, sve256, sve512 and nosve");
  }
  if (cpu.sveBits == 0)
    cpu.features.erase("sve2");
  return cpu;
}

} // namespace lanewise
