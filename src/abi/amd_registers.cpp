#include "abi/amd_registers.h"

#include <algorithm>

namespace lanewise::amd {
namespace {

constexpr Field kRoundSingle{"ROUND_SINGLE", 12, 2};
constexpr Field kRoundDouble{"ROUND_DOUBLE", 14, 2};
constexpr Field kDenormalsSingle{"DENORM_SINGLE", 16, 2};
constexpr Field kDenormalsDouble{"DENORM_DOUBLE", 18, 2};

constexpr Field kRsrc1[] = {
    {"VGPRS", 0, 6},
    {"SGPRS", 6, 4},
    kPriority,
    kFloatMode,
    kRoundSingle,
    kRoundDouble,
    kDenormalsSingle,
    kDenormalsDouble,
    kPrivileged,
    kDx10Clamp,
    kDebugMode,
    kIeeeMode,
    {"FP16_OVFL", 26, 1, 9},
    {"WGP_MODE", 29, 1, 10},
    {"MEM_ORDERED", 30, 1, 10},
    {"FWD_PROGRESS", 31, 1, 10},
};
constexpr Field kRsrc2[] = {
    {"SCRATCH_EN", 0},      {"USER_SGPR", 1, 5}, {"TRAP_PRESENT", 6}, {"TGID_X_EN", 7},
    {"TGID_Y_EN", 8},       {"TGID_Z_EN", 9},    {"TG_SIZE_EN", 10},  {"TIDIG_COMP_CNT", 11, 2},
    {"EXCP_EN_MSB", 13, 2}, {"LDS_SIZE", 15, 9}, {"EXCP_EN", 24, 7},
};
constexpr Field kNumThread[] = {kFullGroup, kPartialGroup};
constexpr Field kScratchRing[] = {{"WAVES", 0, 12}, {"WAVESIZE", 12, 13}};
constexpr Field kPixelRsrc2[] = {{"EXTRA_LDS_SIZE", 8, 8}};
constexpr Field kPixelInputs[] = {
    {"PERSP_SAMPLE", 0},  {"PERSP_CENTER", 1},  {"PERSP_CENTROID", 2},   {"PERSP_PULL_MODEL", 3},
    {"LINEAR_SAMPLE", 4}, {"LINEAR_CENTER", 5}, {"LINEAR_CENTROID", 6},  {"LINE_STIPPLE_TEX", 7},
    {"POS_X_FLOAT", 8},   {"POS_Y_FLOAT", 9},   {"POS_Z_FLOAT", 10},     {"POS_W_FLOAT", 11},
    {"FRONT_FACE", 12},   {"ANCILLARY", 13},    {"SAMPLE_COVERAGE", 14}, {"POS_FIXED_PT", 15},
};
constexpr Field kR600Resources[] = {kR600Registers, {"STACK_SIZE", 8, 8}};
constexpr Field kR600ShaderControl[] = {{"KILL_ENABLE", 6}};

constexpr RegisterInfo kRegisters[] = {
    {kComputeRsrc1, "COMPUTE_PGM_RSRC1", kRsrc1, true},
    {kComputeRsrc2, "COMPUTE_PGM_RSRC2", kRsrc2},
    {0xB860, "COMPUTE_TMPRING_SIZE", kScratchRing},
    {kComputeDimX, "COMPUTE_DIM_X", {}},
    {0xB808, "COMPUTE_DIM_Y", {}},
    {0xB80C, "COMPUTE_DIM_Z", {}},
    {kComputeStartX, "COMPUTE_START_X", {}},
    {0xB814, "COMPUTE_START_Y", {}},
    {0xB818, "COMPUTE_START_Z", {}},
    {kComputeNumThreadX, "COMPUTE_NUM_THREAD_X", kNumThread},
    {0xB820, "COMPUTE_NUM_THREAD_Y", kNumThread},
    {0xB824, "COMPUTE_NUM_THREAD_Z", kNumThread},
    {0xB028, "SPI_SHADER_PGM_RSRC1_PS", kRsrc1, true},
    {0xB02C, "SPI_SHADER_PGM_RSRC2_PS", kPixelRsrc2},
    {0xB128, "SPI_SHADER_PGM_RSRC1_VS", kRsrc1, true},
    {0xB228, "SPI_SHADER_PGM_RSRC1_GS", kRsrc1, true},
    {0xB328, "SPI_SHADER_PGM_RSRC1_ES", kRsrc1, true},
    {0xB428, "SPI_SHADER_PGM_RSRC1_HS", kRsrc1, true},
    {0xB528, "SPI_SHADER_PGM_RSRC1_LS", kRsrc1, true},
    {0x286CC, "SPI_PS_INPUT_ENA", kPixelInputs},
    {0x286D0, "SPI_PS_INPUT_ADDR", kPixelInputs},
    {0x286E8, "SPI_TMPRING_SIZE", kScratchRing},
    // Not registers, but figures that LLVM passes along with them.
    {0x4, "SPILLED_SGPRS", {}},
    {0x8, "SPILLED_VGPRS", {}},
    {0x288D4, "SQ_PGM_RESOURCES_LS", kR600Resources, true},
    {0x28844, "SQ_PGM_RESOURCES_PS", kR600Resources, true},
    {0x28860, "SQ_PGM_RESOURCES_VS", kR600Resources, true},
    {0x28878, "SQ_PGM_RESOURCES_GS", kR600Resources, true},
    {0x2880C, "DB_SHADER_CONTROL", kR600ShaderControl},
    {kR600LocalDwords, "SQ_LDS_ALLOC", {}},
};

} // namespace

const RegisterInfo *findRegister(uint32_t address) {
  const auto *found = std::ranges::find(kRegisters, address, &RegisterInfo::address);
  return found == std::end(kRegisters) ? nullptr : found;
}

uint32_t encodeFloatMode(const FloatMode &mode) {
  // Rounding and Denormals are numbered as in the register.
  uint32_t word = 0;
  kRoundSingle.set(word, static_cast<uint32_t>(mode.f32.rounding));
  kRoundDouble.set(word, static_cast<uint32_t>(mode.f64.rounding));
  kDenormalsSingle.set(word, static_cast<uint32_t>(mode.f32.denormals));
  kDenormalsDouble.set(word, static_cast<uint32_t>(mode.f64.denormals));
  return kFloatMode.get(word);
}

std::vector<RegisterValue> dispatchRegisters(const std::array<uint64_t, 3> &globalSize,
                                             const GroupSize &localSize) {
  std::vector<RegisterValue> registers;
  const bool hasPartialGroups = !std::ranges::equal(
      globalSize, localSize, [](uint64_t items, uint32_t size) { return items % size == 0; });
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const uint32_t step = dimension * kDimensionStride;
    const auto fullGroups = static_cast<uint32_t>(globalSize[dimension] / localSize[dimension]);
    const auto partial = static_cast<uint32_t>(globalSize[dimension] % localSize[dimension]);
    uint32_t threads = 0;
    kFullGroup.set(threads, localSize[dimension]);
    // One switch makes the last group partial in all dimensions, so those that divide give their
    // whole size.
    kPartialGroup.set(threads, partial != 0 || !hasPartialGroups ? partial : localSize[dimension]);
    registers.push_back({kComputeDimX + step, fullGroups + (partial != 0)});
    registers.push_back({kComputeStartX + step, 0});
    registers.push_back({kComputeNumThreadX + step, threads});
  }
  std::ranges::sort(registers, {}, &RegisterValue::address);
  return registers;
}

} // namespace lanewise::amd
