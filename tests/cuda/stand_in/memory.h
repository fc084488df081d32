// The stand-in's memory. The host cannot use a device address, and kernels can use no other memory.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

/// Carries a CUresult.
struct Fault : std::runtime_error {
  Fault(int status, const std::string &reason) : runtime_error(reason), status(status) {}
  int status;
};

inline constexpr int kInvalidValue = 1;
inline constexpr int kOutOfMemory = 2;
inline constexpr int kNoDevice = 100;
inline constexpr int kInvalidContext = 201;
inline constexpr int kInvalidPtx = 218;
inline constexpr int kNotFound = 500;
inline constexpr int kIllegalAddress = 700;
inline constexpr int kMisalignedAddress = 716;
inline constexpr int kLaunchFailed = 719;
inline constexpr int kTooManyBlocks = 720;

inline constexpr uint64_t kMemoryBytes = uint64_t{4} << 30;

/// The contents are not zero. The host can use a `visible` block too.
uint64_t allocateBlock(uint64_t bytes, bool isVisible);
/// Returns false if no block starts there.
bool freeBlock(uint64_t address);
/// For a kernel. Throws unless the bytes lie in one block.
std::byte *reach(uint64_t address, uint64_t bytes);
/// For a copy, which may also name any memory of the host's.
std::byte *reachAnywhere(uint64_t address, uint64_t bytes);
