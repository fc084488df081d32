#include "runtime/support/architecture.h"

#include <array>

#include <cpuid.h>
#include <elf.h>
#include <emmintrin.h>
#include <fpu_control.h>

namespace lanewise {
namespace {

/// Asked once, since CPUID is slow in a virtual machine.
struct CpuFeatures {
  using Leaf = std::array<unsigned, 4>;
  Leaf basic{}, structured{}, structuredMore{}, extended{};
  /// The registers that the system saves, as XCR0 has them.
  unsigned state = 0;

  CpuFeatures() {
    const auto read = [](Leaf &out, unsigned leaf, unsigned part) {
      __cpuid_count(leaf, part, out[0], out[1], out[2], out[3]);
    };
    read(basic, 1, 0);
    // This names the core.
    basic[1] = 0;
    read(extended, 0x80000001, 0);
    if (__get_cpuid_max(0, nullptr) >= 7) {
      read(structured, 7, 0);
      read(structuredMore, 7, 1);
    }
    if ((basic[2] & bit_OSXSAVE) != 0)
      asm("xgetbv" : "=a"(state) : "c"(0) : "edx");
  }

  bool has(unsigned feature, unsigned registers) const {
    return (structured[1] & feature) != 0 && (state & registers) == registers;
  }
};

const CpuFeatures &cpuFeatures() {
  static const CpuFeatures features;
  return features;
}

void setX87(fpu_control_t word) { _FPU_SETCW(word); }

} // namespace

uint32_t hostLanes() {
  constexpr unsigned kAvxRegisters = 0x06;
  constexpr unsigned kAvx512Registers = 0xe6;
  if (cpuFeatures().has(bit_AVX512F, kAvx512Registers))
    return 16;
  return cpuFeatures().has(bit_AVX2, kAvxRegisters) ? 8 : 4;
}

std::string hostCpu() { return ""; }

std::string cpuSignature() {
  const CpuFeatures &cpu = cpuFeatures();
  std::string signature = std::to_string(cpu.state);
  for (const CpuFeatures::Leaf &leaf :
       {cpu.basic, cpu.structured, cpu.structuredMore, cpu.extended})
    for (const unsigned word : leaf)
      signature.append(" ").append(std::to_string(word));
  return signature;
}

std::string cpuBrand() {
  constexpr unsigned kFirstBrandLeaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (size_t part = 0; part < 3; ++part) {
    unsigned *out = &words[4 * part];
    __get_cpuid(kFirstBrandLeaf + part, out, out + 1, out + 2, out + 3);
  }
  std::string brand(reinterpret_cast<const char *>(words.data()));
  brand.erase(brand.find_last_not_of(' ') + 1);
  brand.erase(0, brand.find_first_not_of(' '));
  return brand.empty() ? "x86-64 CPU" : brand;
}

void relaxCore() { _mm_pause(); }

DefaultFloatEnvironment::DefaultFloatEnvironment() {
  hostRegisters_[0] = exchangeControlRegister(_MM_MASK_MASK);
  // The C library takes the rounding mode for printing from the x87 unit.
  fpu_control_t x87 = 0;
  _FPU_GETCW(x87);
  hostRegisters_[1] = x87;
  if (x87 != _FPU_DEFAULT)
    setX87(_FPU_DEFAULT);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
  if (hostRegisters_[1] != _FPU_DEFAULT)
    setX87(hostRegisters_[1]);
  exchangeControlRegister(hostRegisters_[0]);
}

bool flushesOneSideAlone() { return true; }

uint64_t controlRegisterFor(const PrecisionMode &mode) {
  uint32_t bits = _MM_MASK_MASK;
  switch (mode.rounding) {
  case Rounding::Nearest:
    break;
  case Rounding::Up:
    bits |= _MM_ROUND_UP;
    break;
  case Rounding::Down:
    bits |= _MM_ROUND_DOWN;
    break;
  case Rounding::Zero:
    bits |= _MM_ROUND_TOWARD_ZERO;
    break;
  }
  constexpr uint32_t kDenormalsAreZero = 0x40;
  if (mode.denormals == Denormals::Flush || mode.denormals == Denormals::FlushResults)
    bits |= _MM_FLUSH_ZERO_ON;
  if (mode.denormals == Denormals::Flush || mode.denormals == Denormals::FlushOperands)
    bits |= kDenormalsAreZero;
  return bits;
}

uint64_t exchangeControlRegister(uint64_t value) {
  const uint32_t old = _mm_getcsr();
  if (old != value)
    _mm_setcsr(value);
  return old;
}

[[gnu::naked, gnu::noinline]] void callOnStack(const void * /*arguments*/,
                                               const LaunchContext * /*context*/,
                                               void * /*scratch*/, uint64_t /*firstGroup*/,
                                               uint64_t /*endGroup*/, KernelEntry /*entry*/,
                                               void * /*stackTop*/) {
  asm(R"(
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov 16(%rbp), %rsp
    call *%r9
    leave
    .cfi_def_cfa %rsp, 8
    ret)");
}

void streamLines(std::byte *to, uint64_t bytes, const std::byte *from, uint64_t phase,
                 uint64_t mask) {
  for (uint64_t at = 0; at < bytes; at += kStreamedLineBytes) {
    auto *target = reinterpret_cast<__m128i *>(to + at);
    const auto *source = reinterpret_cast<const __m128i_u *>(from + ((phase + at) & mask));
    for (size_t part = 0; part < kStreamedLineBytes / sizeof(__m128i); ++part)
      _mm_stream_si128(target + part, _mm_loadu_si128(source + part));
  }
}

void orderStreamedStores() { _mm_sfence(); }

RelocationBase relocationBase(uint32_t type) {
  if (type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT)
    return RelocationBase::Symbol;
  return type == R_X86_64_RELATIVE ? RelocationBase::Image : RelocationBase::Unknown;
}

} // namespace lanewise
