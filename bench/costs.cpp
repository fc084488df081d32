// Measures the operations of the cost model's table for this CPU, and prints both figures.

#include "compiler/x86/cost_tables.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <string_view>

#include <immintrin.h>

namespace {

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif

using Floats = float __attribute__((vector_size(4 * lanes)));
using Ints = int32_t __attribute__((vector_size(4 * lanes)));

constexpr int unrolled = 16;
alignas(64) float memory[unrolled * lanes];

// The compiler must make the value, and may assume nothing of it afterwards.
template <typename Vector> void hide(Vector &value) { asm volatile("" : "+x"(value)); }

template <typename Vector> Vector unknown(Vector value) {
  hide(value);
  return value;
}

// The best time for one of many independent operations.
template <typename Operation> double secondsOf(Operation operation) {
  using Clock = std::chrono::steady_clock;
  constexpr int rounds = 20'000;
  double best = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 30; ++attempt) {
    const auto start = Clock::now();
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 16
      for (int step = 0; step < unrolled; ++step) {
        operation(memory + static_cast<ptrdiff_t>(step) * lanes);
        asm volatile("" : : "r"(memory) : "memory");
      }
    }
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return best / rounds / unrolled;
}

// A multiplication waits three cycles for the last on every x86-64 CPU of the tables.
double secondsOfCycle() {
  uint64_t value = 3;
  return secondsOf([&](float *) { asm volatile("imul %0, %0" : "+r"(value)); }) / 3;
}

Floats loadMasked(const float *from, Ints mask) {
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps(_mm512_movepi32_mask(reinterpret_cast<__m512i>(mask)), from);
#elif defined(__AVX__)
  return _mm256_maskload_ps(from, reinterpret_cast<__m256i>(mask));
#else
  return mask != 0 ? *reinterpret_cast<const Floats *>(from) : Floats{};
#endif
}

void storeMasked(float *to, Floats values, Ints mask) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask)), values);
#elif defined(__AVX__)
  _mm256_maskstore_ps(to, reinterpret_cast<__m256i>(mask), values);
#else
  for (int lane = 0; lane < lanes; ++lane)
    if (mask[lane] != 0)
      to[lane] = values[lane];
#endif
}

Floats interleave(Floats left, Floats right) {
#if defined(__AVX512F__)
  return _mm512_unpacklo_ps(left, right);
#elif defined(__AVX__)
  return _mm256_unpacklo_ps(left, right);
#else
  return _mm_unpacklo_ps(left, right);
#endif
}

Floats permute(Floats left, Floats right, [[maybe_unused]] Ints choice) {
#if defined(__AVX512F__)
  return _mm512_permutex2var_ps(left, reinterpret_cast<__m512i>(choice), right);
#elif defined(__AVX2__)
  const auto indices = reinterpret_cast<__m256i>(choice);
  return _mm256_blend_ps(_mm256_permutevar8x32_ps(left, indices),
                         _mm256_permutevar8x32_ps(right, indices), 0x5a);
#elif defined(__AVX__)
  return __builtin_shufflevector(left, right, 7, 8, 2, 13, 1, 15, 4, 10);
#else
  return __builtin_shufflevector(left, right, 3, 4, 0, 6);
#endif
}

// As the compiler does it: by the instruction where LLVM deems that fast.
Floats gather(Ints indices) {
#if defined(__AVX512F__)
  return _mm512_i32gather_ps(reinterpret_cast<__m512i>(indices), memory, 4);
#elif defined(__AVX2__) && !defined(__SSE4A__)
  return _mm256_i32gather_ps(memory, reinterpret_cast<__m256i>(indices), 4);
#else
  Floats values{};
#pragma GCC unroll 16
  for (int lane = 0; lane < lanes; ++lane)
    values[lane] = memory[indices[lane]];
  return values;
#endif
}

void scatter(Floats values, Ints indices) {
#if defined(__AVX512F__)
  _mm512_i32scatter_ps(memory, reinterpret_cast<__m512i>(indices), values, 4);
#else
#pragma GCC unroll 16
  for (int lane = 0; lane < lanes; ++lane)
    memory[indices[lane]] = values[lane];
#endif
}

bool hasFeature(std::string_view name) {
  return (name == "sse4a" && __builtin_cpu_supports("sse4a")) ||
         (name == "clwb" && __builtin_cpu_supports("clwb")) ||
         (name == "avx512f" && __builtin_cpu_supports("avx512f")) ||
         (name == "avx2" && __builtin_cpu_supports("avx2")) ||
         (name == "avx" && __builtin_cpu_supports("avx"));
}

} // namespace

int main() {
  Ints indices{};
  for (int lane = 0; lane < lanes; ++lane)
    indices[lane] = lane * 13;
  const Floats values = unknown(Floats{} + 1);
  const Ints mask = unknown(-(indices & 1));
  const double cycle = secondsOfCycle();
  const auto report = [&](const char *name, double listed, int count, auto operation) {
    std::printf("%-22s%8.2f%10.2f\n", name, listed, secondsOf(operation) / cycle / count);
  };

  const lanewise::simd::AccessCosts &table = lanewise::x86CostsFor(hasFeature).access;
  std::printf("%-22s%8s%10s\n", "cycles", "table", "measured");
  report("load", table.load, 1, [](float *at) { unknown(*reinterpret_cast<Floats *>(at)); });
  report("store", table.store, 1, [=](float *at) { *reinterpret_cast<Floats *>(at) = values; });
  report("masked load", table.maskedLoad, 1, [=](float *at) { unknown(loadMasked(at, mask)); });
  report("masked store", table.maskedStore, 1, [=](float *at) { storeMasked(at, values, mask); });
  report("shuffle", table.shuffle, 1,
         [=](float *) { unknown(interleave(unknown(values), values)); });
  report("permute", table.permute, 1,
         [=](float *) { unknown(permute(unknown(values), unknown(values), indices)); });
  report("gather, for each lane", table.gather, lanes,
         [=](float *) { unknown(gather(unknown(indices))); });
  report("scatter, for each lane", table.scatter, lanes,
         [=](float *) { scatter(unknown(values), unknown(indices)); });
}
