#include "abi/arm_cpu.h"
#include "runtime/support/architecture.h"

#include <cstring>

#include <elf.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

namespace lanewise {
namespace {

/// Linux lists only what all cores have, big and little.
bool has(uint64_t features) { return (getauxval(AT_HWCAP) & features) == features; }

/// Zero unless the compiler can use this machine's SVE.
uint32_t sveBits() {
  static const uint32_t bits = has(HWCAP_SVE) ? 8 * (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK) : 0;
  return bits == 128 || bits == 256 || bits == 512 ? bits : 0;
}

} // namespace

uint32_t hostLanes() { return sveBits() == 512 ? 16 : 8; }

std::string hostCpu() {
  std::string cpu(kArmHost);
  const auto add = [&](bool isPresent, std::string_view name) {
    if (isPresent)
      cpu.append("+").append(name);
  };
  add(has(HWCAP_ATOMICS), "lse");
  add(has(HWCAP_LRCPC), "rcpc");
  add(has(HWCAP_FPHP | HWCAP_ASIMDHP), "fullfp16");
  add(has(HWCAP_ASIMDDP), "dotprod");
  add(sveBits() != 0, std::string(kSveFeature) + std::to_string(sveBits()));
  add(sveBits() != 0 && (getauxval(AT_HWCAP2) & HWCAP2_SVE2) != 0, "sve2");
  return cpu;
}

std::string cpuSignature() { return hostCpu(); }

std::string cpuBrand() {
  return sveBits() == 0 ? "AArch64 CPU with NEON"
                        : "AArch64 CPU with " + std::to_string(sveBits()) + "-bit SVE";
}

// `yield` takes no time on a core without threads.
void relaxCore() { asm volatile("isb"); }

DefaultFloatEnvironment::DefaultFloatEnvironment() : hostRegisters_{exchangeControlRegister(0)} {}

DefaultFloatEnvironment::~DefaultFloatEnvironment() { exchangeControlRegister(hostRegisters_[0]); }

bool flushesOneSideAlone() { return false; }

uint64_t controlRegisterFor(const PrecisionMode &mode) {
  constexpr uint64_t kUp = 1 << 22;
  constexpr uint64_t kDown = 1 << 23;
  constexpr uint64_t kFlush = 1 << 24;
  const bool isToZero = mode.rounding == Rounding::Zero;
  return (isToZero || mode.rounding == Rounding::Up ? kUp : 0) |
         (isToZero || mode.rounding == Rounding::Down ? kDown : 0) |
         (mode.denormals == Denormals::Flush ? kFlush : 0);
}

/// The lower half is FPCR, and the upper FPSR, which holds the exception flags.
uint64_t exchangeControlRegister(uint64_t value) {
  const uint64_t modes = __builtin_arm_rsr64("fpcr");
  const uint64_t flags = __builtin_arm_rsr64("fpsr");
  if (modes != (value & UINT32_MAX))
    __builtin_arm_wsr64("fpcr", value & UINT32_MAX);
  if (flags != value >> 32)
    __builtin_arm_wsr64("fpsr", value >> 32);
  return flags << 32 | modes;
}

[[gnu::naked, gnu::noinline]] void callOnStack(const void * /*arguments*/,
                                               const LaunchContext * /*context*/,
                                               void * /*scratch*/, uint64_t /*firstGroup*/,
                                               uint64_t /*endGroup*/, KernelEntry /*entry*/,
                                               void * /*stackTop*/) {
  asm(R"(
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x6
    blr x5
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret)");
}

// Arm's cores notice a run of whole lines by themselves, and stop fetching them.
void streamLines(std::byte *to, uint64_t bytes, const std::byte *from, uint64_t phase,
                 uint64_t mask) {
  for (uint64_t at = 0; at < bytes; at += kStreamedLineBytes)
    std::memcpy(to + at, from + ((phase + at) & mask), kStreamedLineBytes);
}

void orderStreamedStores() {}

RelocationBase relocationBase(uint32_t type) {
  if (type == R_AARCH64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT)
    return RelocationBase::Symbol;
  return type == R_AARCH64_RELATIVE ? RelocationBase::Image : RelocationBase::Unknown;
}

} // namespace lanewise
