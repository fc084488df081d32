// A device with memory of its own, which does its work later, on a thread of its own and in any
// order. It has no compiler: it knows the kernel below.
#pragma once

#include <atomic>
#include <cstdint>

inline constexpr const char *kMixSource = R"(
  kernel void k(global uint *out, global const uint *in, uint salt) {
    out[get_global_id(0)] = 3 * out[get_global_id(0)] + in[get_global_id(0)] + salt;
  })";

inline uint32_t mix(uint32_t out, uint32_t in, uint32_t salt) { return 3 * out + in + salt; }

/// With this salt, a launch on a mock device fails.
inline constexpr uint32_t kFatalSalt = 0xdeadbeef;

/// Of all mock devices.
struct MockCounters {
  std::atomic<int64_t> uploadedBytes;
  std::atomic<int64_t> downloadedBytes;
  std::atomic<int64_t> allocations;
};

inline MockCounters mockCounters;
