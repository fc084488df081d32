#pragma once

#include "runtime/support/architecture.h"

#include <cstdint>
#include <ctime>

namespace lanewise {

using Nanoseconds = uint64_t;

inline constexpr Nanoseconds kMicrosecond = 1000;
inline constexpr Nanoseconds kMillisecond = 1000 * kMicrosecond;
inline constexpr Nanoseconds kSecond = 1000 * kMillisecond;

inline Nanoseconds now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

/// Polls `condition` without leaving the core. Returns false if it still fails after `limit`.
template <typename Condition> bool spinUntil(Nanoseconds limit, const Condition &condition) {
  if (condition())
    return true;
  const Nanoseconds deadline = now() + limit;
  do {
    relaxCore();
    if (condition())
      return true;
  } while (now() < deadline);
  return false;
}

} // namespace lanewise
