// Measures this machine's peak fp32 FMA rate and memory bandwidth: limits THREADS.
// Results go to standard output as key=value lines.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <memory>
#include <new>
#include <thread>
#include <vector>

#include <sys/mman.h>

namespace {

#if defined(__AVX512F__)
constexpr size_t vectorBytes = 64;
#elif defined(__AVX__)
constexpr size_t vectorBytes = 32;
#else
constexpr size_t vectorBytes = 16;
#endif

using Vector = float __attribute__((vector_size(vectorBytes)));

// Makes the compiler assume that whatever `pointer` leads to is read and changed here.
void escape(void *pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

// The best of several timings of `work(thread)` running on every thread at once.
template <typename Work> double bestSeconds(size_t threads, Work work) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 15; ++attempt) {
    const auto start = Clock::now();
    std::vector<std::thread> pool;
    for (size_t thread = 0; thread < threads; ++thread)
      pool.emplace_back(work, thread);
    for (std::thread &thread : pool)
      thread.join();
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return best;
}

double peakGflops(size_t threads) {
  constexpr size_t chains = 12; // Enough to hide the FMA latency, few enough for 16 registers.
  constexpr size_t steps = 10'000'000;
  const double seconds = bestSeconds(threads, [](size_t) {
    Vector seeds[chains] = {};
    escape(seeds);
    Vector values[chains];
    std::copy_n(seeds, chains, values);
    for (size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 12
      for (Vector &value : values)
        value = value * 0.75f + 0.5f;
    }
    std::copy_n(values, chains, seeds);
    escape(seeds);
  });
  return 2.0 * (vectorBytes / sizeof(float)) * chains * steps * threads / seconds / 1e9;
}

using Array = std::unique_ptr<Vector[], decltype(&std::free)>;

// Asks for huge pages, as a driver could, so that TLB misses do not lower the limit.
Array allocate(size_t bytes) {
  Array array(static_cast<Vector *>(std::aligned_alloc(2 << 20, bytes)), std::free);
  if (!array)
    throw std::bad_alloc();
  madvise(array.get(), bytes, MADV_HUGEPAGE);
  std::fill_n(array.get(), bytes / vectorBytes, Vector{} + 1.0f);
  return array;
}

// Counts two reads and one write per element, as workloads do; not the read that a write causes.
double triadGigabytesPerSecond(size_t threads) {
  constexpr size_t bytes = 256 << 20;
  const size_t share = bytes / vectorBytes / threads;
  const Array a = allocate(bytes), b = allocate(bytes), c = allocate(bytes);
  const double seconds = bestSeconds(threads, [&](size_t thread) {
    Vector *out = &a[thread * share];
    const Vector *x = &b[thread * share], *y = &c[thread * share];
    for (size_t i = 0, count = share; i < count; ++i)
      out[i] = x[i] + 3.0f * y[i];
    escape(out);
  });
  return 3.0 * vectorBytes * share * threads / seconds / 1e9;
}

} // namespace

int main(int argc, char **argv) {
  const int threads = argc == 2 ? std::atoi(argv[1]) : 0;
  if (threads < 1) {
    std::cerr << "usage: limits THREADS\n";
    return 2;
  }
  std::cout << "gflops=" << peakGflops(threads) << '\n';
  std::cout << "gigabytes_per_second=" << triadGigabytesPerSecond(threads) << '\n';
}
