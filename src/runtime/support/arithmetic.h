#pragma once

#include <cstdint>

namespace lanewise {

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) {
  return divideUp(value, multiple) * multiple;
}

// Sizes from the host saturate, so that an overflow fails the limit check that follows.
constexpr uint64_t saturatingAdd(uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

constexpr uint64_t saturatingMultiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

template <typename Triple> constexpr uint64_t volume(const Triple &sizes) {
  return saturatingMultiply(saturatingMultiply(sizes[0], sizes[1]), sizes[2]);
}

inline bool overlap(const void *a, uint64_t aBytes, const void *b, uint64_t bBytes) {
  const auto first = reinterpret_cast<uintptr_t>(a);
  const auto second = reinterpret_cast<uintptr_t>(b);
  return first < saturatingAdd(second, bBytes) && second < saturatingAdd(first, aBytes);
}

} // namespace lanewise
