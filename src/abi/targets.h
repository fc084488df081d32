// The machines that `lanewise compile` compiles for.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

enum class TargetFamily : uint8_t {
  Cpu,
  /// AMD's VLIW GPUs. Program registers are (address, value) pairs in `.AMDGPU.config`.
  R600,
  /// The first GCN GPUs, with the same kind of pairs.
  GcnConfig,
  /// AMD GPUs that take HSA code objects.
  GcnHsa,
  Nvptx,
  SpirV,
};

struct TargetInfo {
  /// For AMD and NVIDIA, also LLVM's name for the processor.
  std::string_view name;
  TargetFamily family;
  /// Work-items that can exchange registers; 0 if the driver decides.
  uint32_t waveWidth = 0;
  /// The most that a kernel may require.
  uint32_t maxGroupItems = 1024;
  /// The major number of an AMD GPU's gfx name.
  uint32_t generation = 0;
  /// Of a group, in its last dimension.
  uint32_t maxGroupDepth = maxGroupItems;

  /// For the name of an extension, of an optional feature of OpenCL C, or `__int128`.
  bool lacks(std::string_view feature) const;
  std::vector<std::string> missingFeatures() const;

  bool isAmd() const {
    return family == TargetFamily::R600 || family == TargetFamily::GcnConfig ||
           family == TargetFamily::GcnHsa;
  }
};

inline constexpr auto kTargets = std::to_array<TargetInfo>({
    {.name = "cpu", .family = TargetFamily::Cpu, .maxGroupItems = 4096},
    {"cypress", TargetFamily::R600, 1, 256, 4},
    {"tahiti", TargetFamily::GcnConfig, 64, 1024, 6},
    {"bonaire", TargetFamily::GcnConfig, 64, 1024, 7},
    {"gfx803", TargetFamily::GcnHsa, 64, 1024, 8},
    {"gfx900", TargetFamily::GcnHsa, 64, 1024, 9},
    {"gfx90a", TargetFamily::GcnHsa, 64, 1024, 9},
    {"gfx942", TargetFamily::GcnHsa, 64, 1024, 9},
    {"gfx1030", TargetFamily::GcnHsa, 32, 1024, 10},
    {"gfx1100", TargetFamily::GcnHsa, 32, 1024, 11},
    {"gfx1201", TargetFamily::GcnHsa, 32, 1024, 12},
    {.name = "sm_80", .family = TargetFamily::Nvptx, .waveWidth = 32, .maxGroupDepth = 64},
    {.name = "sm_90", .family = TargetFamily::Nvptx, .waveWidth = 32, .maxGroupDepth = 64},
    {.name = "spirv", .family = TargetFamily::SpirV, .maxGroupItems = 8192},
});

/// Null for an unknown name.
inline const TargetInfo *findTarget(std::string_view name) {
  const auto *found = std::ranges::find(kTargets, name, &TargetInfo::name);
  return found == kTargets.end() ? nullptr : found;
}

} // namespace lanewise
