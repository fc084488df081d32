// All that the runtime needs of the processor's instruction set. One source file implements it for
// each architecture.
#pragma once

#include "abi/cpu_launch.h"
#include "abi/float_mode.h"

#include <cstddef>
#include <string>

namespace lanewise {

/// The work-items that share a vector on this machine.
uint32_t hostLanes();
/// This machine's CPU, as the compiler takes it. Empty where the compiler finds that out itself.
std::string hostCpu();
/// Equal on two machines only if code compiled for one suits the other.
std::string cpuSignature();
std::string cpuBrand();

/// For each turn of a loop that polls memory.
void relaxCore();

/// Gives the driver's own arithmetic the default modes while it lives, and then restores the
/// host's modes and exception flags.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment();
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  DefaultFloatEnvironment &operator=(const DefaultFloatEnvironment &) = delete;
  ~DefaultFloatEnvironment();

private:
  uint64_t hostRegisters_[2];
};

/// Whether it can flush denormal operands but not results, and the reverse.
bool flushesOneSideAlone();
/// The floating-point control register for `mode`. It governs both precisions, so the compiler
/// refuses a mix.
uint64_t controlRegisterFor(const PrecisionMode &mode);
/// Returns what the register held.
uint64_t exchangeControlRegister(uint64_t value);

/// Calls `entry` with the first five arguments. Debuggers can unwind through the change of stack.
void callOnStack(const void *arguments, const LaunchContext *context, void *scratch,
                 uint64_t firstGroup, uint64_t endGroup, KernelEntry entry, void *stackTop);

inline constexpr uint64_t kStreamedLineBytes = 64;

/// Writes whole, aligned lines past the caches. The line at byte i comes from
/// `from + ((phase + i) & mask)`.
void streamLines(std::byte *to, uint64_t bytes, const std::byte *from, uint64_t phase,
                 uint64_t mask);
/// Streamed stores are not ordered with those that follow, except by this.
void orderStreamedStores();

enum class RelocationBase : uint8_t { Image, Symbol, Unknown };

/// What an ELF relocation of this type adds its addend to.
RelocationBase relocationBase(uint32_t type);

} // namespace lanewise
