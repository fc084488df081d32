// AMD's program registers, for the compiler that writes them and the command that decodes them.
#pragma once

#include "abi/manifest.h"

#include <span>
#include <string_view>

namespace lanewise::amd {

inline constexpr uint32_t kComputeDimX = 0xB804;
inline constexpr uint32_t kComputeStartX = 0xB810;
inline constexpr uint32_t kComputeNumThreadX = 0xB81C;
inline constexpr uint32_t kComputeRsrc1 = 0xB848;
inline constexpr uint32_t kComputeRsrc2 = 0xB84C;
inline constexpr uint32_t kR600LocalDwords = 0x288E8;
/// From an X register to its Y register, and from that to Z.
inline constexpr uint32_t kDimensionStride = 4;

struct Field {
  std::string_view name;
  uint32_t lowBit;
  uint32_t bitCount = 1;
  /// The generations that have the field.
  uint32_t since = 0;
  uint32_t until = UINT32_MAX;

  constexpr uint32_t limit() const { return UINT32_MAX >> (32 - bitCount); }
  constexpr bool existsIn(uint32_t generation) const {
    return since <= generation && generation <= until;
  }
  constexpr uint32_t get(uint32_t word) const { return word >> lowBit & limit(); }
  constexpr void set(uint32_t &word, uint32_t value) const {
    word = (word & ~(limit() << lowBit)) | value << lowBit;
  }
};

// Of RSRC1, in every stage.
inline constexpr Field kPriority{"PRIORITY", 10, 2};
inline constexpr Field kFloatMode{"FLOAT_MODE", 12, 8};
inline constexpr Field kPrivileged{"PRIV", 20};
inline constexpr Field kDx10Clamp{"DX10_CLAMP", 21, 1, 0, 11};
inline constexpr Field kDebugMode{"DEBUG_MODE", 22};
inline constexpr Field kIeeeMode{"IEEE_MODE", 23, 1, 0, 11};
// Of COMPUTE_NUM_THREAD_X, Y and Z.
inline constexpr Field kFullGroup{"FULL", 0, 16};
inline constexpr Field kPartialGroup{"PARTIAL", 16, 16};
// Of R600's SQ_PGM_RESOURCES.
inline constexpr Field kR600Registers{"NUM_GPRS", 0, 8};

struct RegisterInfo {
  uint32_t address;
  std::string_view name;
  std::span<const Field> fields;
  /// In `.AMDGPU.config`, this register is the first of an entry point's.
  bool opensRecord = false;
};

/// Null for an unknown address.
const RegisterInfo *findRegister(uint32_t address);

/// The value of FLOAT_MODE.
uint32_t encodeFloatMode(const FloatMode &mode);

/// DIM, START and NUM_THREAD for one dispatch. No group count may need more than 32 bits.
std::vector<RegisterValue> dispatchRegisters(const std::array<uint64_t, 3> &globalSize,
                                             const GroupSize &localSize);

} // namespace lanewise::amd
