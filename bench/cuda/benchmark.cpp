// Times benchmark.cl on an NVIDIA GPU beside reference.cu, once the two have given equal results.
#include "harness.h"

#include <chrono>
#include <functional>

#include <dlfcn.h>

using namespace lanewise;
using namespace lanewise::cuda;

namespace {

/// Of four integers each: 256 MiB, well past the GPU's cache.
constexpr int kVectors = 1 << 24;
constexpr int kGroupItems = 256;
constexpr int kReduceGroups = 4096;
constexpr int kMatrixSize = 2048;
constexpr int kRounds = 7;
constexpr int kLaunchesPerRound = 20;

using Launch = std::function<void(const Buffer &out)>;

template <typename... Arguments> void callReference(const char *name, Arguments... arguments) {
  static void *const library = dlopen(besideProgram("reference.so").c_str(), RTLD_NOW);
  void *function = library ? dlsym(library, name) : nullptr;
  if (!function)
    throw Error(fmt::format("{}; build the target cuda_reference, which needs nvcc", dlerror()));
  reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
}

double microsecondsPerLaunch(const Launch &launch, const Buffer &out) {
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < kLaunchesPerRound; ++count)
    launch(out);
  driver().synchronise();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / kLaunchesPerRound;
}

bool compare(const char *name, size_t outputWords, const Launch &ours, const Launch &reference) {
  const std::vector<uint32_t> zeros(outputWords);
  const Buffer ourOutput(zeros);
  const Buffer referenceOutput(zeros);
  ours(ourOutput);
  reference(referenceOutput);
  if (const auto result = ourOutput.read<uint32_t>();
      result == zeros || result != referenceOutput.read<uint32_t>()) {
    fmt::print("{:8} FAILED: the results differ or are missing\n", name);
    return false;
  }

  // The two take turns, so that both see the same clock rates. The best round of each counts.
  double ourTime = std::numeric_limits<double>::infinity();
  double referenceTime = ourTime;
  for (int round = 0; round < kRounds; ++round) {
    ourTime = std::min(ourTime, microsecondsPerLaunch(ours, ourOutput));
    referenceTime = std::min(referenceTime, microsecondsPerLaunch(reference, referenceOutput));
  }
  fmt::print("{:8} Lanewise {:8.1f} us   CUDA {:8.1f} us   speed {:.2f}x\n", name, ourTime,
             referenceTime, referenceTime / ourTime);
  return true;
}

/// Small whole numbers, so that float sums are exact too.
template <typename T> std::vector<T> pattern(size_t count, size_t period) {
  std::vector<T> values(count);
  for (size_t index = 0; T &value : values)
    value = static_cast<T>(index++ % period);
  return values;
}

bool compareAll(const Program &program) {
  const Buffer in(pattern<int32_t>(4 * size_t{kVectors}, 13));
  const size_t matrixWords = size_t{kMatrixSize} * kMatrixSize;
  const Buffer a(pattern<float>(matrixWords, 7));
  const Buffer b(pattern<float>(matrixWords, 11));

  const std::array results{
      compare(
          "reduce", 1,
          [&](const Buffer &out) {
            program.launch("reduce", {.global{kReduceGroups * kGroupItems, 1, 1}},
                           {&in, &out, byValue(kVectors)});
          },
          [&](const Buffer &out) {
            callReference("launchReduce", in.address(), out.address(), kVectors, kReduceGroups);
          }),
      compare(
          "scan", 4 * size_t{kVectors},
          [&](const Buffer &out) {
            program.launch("scan", {.global{kVectors, 1, 1}}, {&in, &out});
          },
          [&](const Buffer &out) {
            callReference("launchScan", in.address(), out.address(), kVectors);
          }),
      compare(
          "sgemm", matrixWords,
          [&](const Buffer &out) {
            program.launch("sgemm", {.dimensions = 2, .global{kMatrixSize, kMatrixSize, 1}},
                           {byValue(kMatrixSize), &a, &b, &out});
          },
          [&](const Buffer &out) {
            callReference("launchSgemm", kMatrixSize, a.address(), b.address(), out.address());
          })};
  return std::ranges::all_of(results, std::identity());
}

} // namespace

int main() { return runOnGpu("benchmark.ptx", compareAll); }
