#include "abi/targets.h"

#include "abi/features.h"

namespace lanewise {

bool TargetInfo::lacks(std::string_view feature) const {
  const auto mentions = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(
        parts, [&](auto part) { return feature.find(part) != std::string_view::npos; });
  };
  if (family == TargetFamily::Cpu)
    return false;
  if (mentions({"subgroup_ballot", "subgroup_clustered", "subgroup_non_uniform", "all_devices",
                "intel_subgroup", "spirv_subgroups", "required_subgroup", "uniform_arithmetic",
                "kernel_clock", "pipes", "device_enqueue", "device_address"}))
    return true;
  switch (family) {
  case TargetFamily::R600:
    return mentions({"fp64", "fp16", "int64_", "generic", "program_scope", "_atomic_add",
                     "_atomic_min_max", "float_atomics", "int128"});
  case TargetFamily::GcnConfig:
    return mentions({"generic"});
  case TargetFamily::SpirV:
    // Each needs an extension of SPIR-V, or a later version.
    return mentions({"cl_khr_subgroup_", "bit_ops", "_atomic_add", "_atomic_min_max",
                     "float_atomics", "int128"});
  default:
    return false;
  }
}

std::vector<std::string> TargetInfo::missingFeatures() const {
  std::vector<std::string> names(kLanguageFeatures.begin(), kLanguageFeatures.end());
  for (const Extension &extension : kExtensions)
    names.emplace_back(extension.name);
  names.emplace_back("__int128");
  std::erase_if(names, [&](const std::string &feature) { return !lacks(feature); });
  return names;
}

} // namespace lanewise
