// Times kernels.cl on Lanewise's GPU beside kernels.cu, and beside the GPU of every other OpenCL
// platform, once they have given the same results.
#include "harness.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <random>

#include <dlfcn.h>

namespace {

using Words = std::vector<uint32_t>;

struct Workload {
  std::string kernel;
  Range range;
  /// The arguments: these, and then the buffers, of which the last is the result.
  Words scalars;
  std::vector<Words> buffers;
  /// For floats, as a share of the largest result. Zero asks for the same bits.
  float tolerance = 0;
  bool isRelaxed = false;
};

Words integers(size_t count) {
  Words words(count);
  std::ranges::generate(words, [random = std::mt19937(count)]() mutable { return random() >> 22; });
  return words;
}

Words floats(size_t count, float low, float high) {
  std::minstd_rand random(count + std::bit_cast<uint32_t>(high));
  std::uniform_real_distribution<float> draw(low, high);
  Words words(count);
  std::ranges::generate(words, [&] { return std::bit_cast<uint32_t>(draw(random)); });
  return words;
}

/// Each is made only when its turn comes. At full size the streams are well past the GPU's cache.
std::vector<std::function<Workload()>> workloads(bool isSmall) {
  const uint32_t stream = isSmall ? 1 << 14 : 1 << 26;
  const uint32_t quarter = stream / 4;
  const uint32_t side = isSmall ? 64 : 8192;
  const uint32_t matrix = isSmall ? 32 : 2048;
  const uint32_t bodies = isSmall ? 256 : 65536;
  const auto line = [](size_t items) { return Range{1, {}, {items, 1, 1}, Extent{256, 1, 1}}; };
  const auto square = [](size_t n) { return Range{2, {}, {n, n, 1}, Extent{16, 16, 1}}; };
  const auto grid = [](size_t n, float high) { return floats(n * n, -1, high); };
  const auto options = [=](bool isRelaxed) -> Workload {
    return {"black_scholes",
            line(quarter),
            {},
            {floats(quarter, 5, 30), floats(quarter, 1, 100), floats(quarter, 0.25, 10),
             Words(stream / 2)},
            1e-4,
            isRelaxed};
  };
  return {
      [=] {
        return Workload{"saxpy",
                        line(stream),
                        {stream, std::bit_cast<uint32_t>(0.5F)},
                        {floats(stream, 0, 1), floats(stream, 0, 2)},
                        1e-6};
      },
      [=] {
        return Workload{"nbody",
                        line(bodies),
                        {bodies},
                        {floats(4UL * bodies, 0, 1), Words(4UL * bodies)},
                        1e-3};
      },
      [=] { return options(false); },
      [=] { return options(true); },
      [=] {
        return Workload{
            "sha256", line(stream / 16), {stream / 16}, {integers(stream), Words(stream / 2)}};
      },
      [=] {
        return Workload{"stencil", square(side), {side}, {grid(side, 1), grid(side, 2)}, 1e-6};
      },
      [=] { return Workload{"transpose", square(side), {side}, {grid(side, 1), grid(side, 2)}}; },
      [=] { return Workload{"histogram", line(quarter), {}, {integers(stream), Words(256)}}; },
      [=] {
        return Workload{"reduce", line(quarter / 16), {quarter}, {integers(stream), Words(1)}};
      },
      [=] { return Workload{"scan", line(quarter), {}, {integers(stream), Words(stream)}}; },
      [=] {
        return Workload{"sgemm",
                        square(matrix),
                        {matrix},
                        {grid(matrix, 1), grid(matrix, 2), grid(matrix, 3)},
                        1e-4};
      },
  };
}

/// A workload that is ready to run.
struct Prepared {
  std::function<void()> start;
  std::function<void()> finish;
  std::function<Words()> result;
};

struct Contender {
  std::string name;
  std::function<Prepared(const Workload &)> prepare;
  std::vector<double> ratios{};
};

Contender throughOpenCl(const std::string &name, const Gpu &gpu, const std::string &options) {
  std::string source = readFile(besideProgram("kernels.cl"));
  const std::string include = "#include \"algorithms.h\"";
  source.replace(source.find(include), include.size(), readFile(besideProgram("algorithms.h")));
  // nvcc's --use_fast_math flushes denormals too.
  const std::array programs{
      gpu.build(source, options),
      gpu.build(source, options + " -cl-fast-relaxed-math -cl-denorms-are-zero")};
  return {name, [=](const Workload &work) {
            std::vector<Argument> arguments;
            for (const uint32_t scalar : work.scalars)
              arguments.emplace_back(byValue(scalar));
            for (const Words &contents : work.buffers)
              arguments.emplace_back(gpu.upload(contents));
            const Kernel kernel =
                gpu.bind(programs[work.isRelaxed ? 1 : 0], work.kernel, arguments);
            return Prepared{
                [=, range = work.range] { gpu.start(kernel, range); }, [=] { gpu.finish(); },
                [=] { return gpu.download<uint32_t>(std::get<Buffer>(arguments.back())); }};
          }};
}

/// A function of NVIDIA's driver. The arguments must have its parameters' sizes.
template <typename... Arguments> void cuda(const char *name, Arguments... arguments) {
  static void *const library = dlopen("libcuda.so.1", RTLD_NOW);
  void *function = library ? dlsym(library, name) : nullptr;
  const int status =
      function ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1;
  if (status != 0)
    throw std::runtime_error(fmt::format("{} failed with {}", name, status));
}

Prepared prepareCuda(void *module, const Workload &work) {
  void *function = nullptr;
  cuda("cuModuleGetFunction", &function, module, work.kernel.c_str());
  std::vector<uint64_t> values(work.scalars.begin(), work.scalars.end());
  std::vector<std::shared_ptr<void>> buffers;
  for (const Words &contents : work.buffers) {
    void *address = nullptr;
    cuda("cuMemAlloc_v2", &address, 4 * contents.size());
    buffers.emplace_back(address, [](void *spent) {
      try {
        cuda("cuMemFree_v2", spent);
      } catch (const std::runtime_error &error) {
        fmt::print(stderr, "{}\n", error.what());
      }
    });
    cuda("cuMemcpyHtoD_v2", address, contents.data(), 4 * contents.size());
    values.push_back(std::bit_cast<uint64_t>(address));
  }
  const auto start = [=, global = work.range.global, local = *work.range.local]() mutable {
    std::vector<void *> parameters(values.size());
    std::ranges::transform(values, parameters.begin(), [](uint64_t &value) { return &value; });
    const auto groups = [&](int d) { return static_cast<unsigned>(global[d] / local[d]); };
    const auto items = [&](int d) { return static_cast<unsigned>(local[d]); };
    cuda("cuLaunchKernel", function, groups(0), groups(1), 1U, items(0), items(1), 1U, 0U, nullptr,
         parameters.data(), nullptr);
  };
  return {start, [] { cuda("cuCtxSynchronize"); },
          [buffers, count = work.buffers.back().size()] {
            Words words(count);
            cuda("cuMemcpyDtoH_v2", words.data(), buffers.back().get(), 4 * count);
            return words;
          }};
}

/// NVIDIA's driver assembles nvcc's PTX just as it does ours, so no CUDA runtime is needed.
Contender throughCuda() {
  int device = 0;
  void *context = nullptr;
  cuda("cuDeviceGet", &device, 0);
  cuda("cuDevicePrimaryCtxRetain", &context, device);
  cuda("cuCtxSetCurrent", context);
  const auto load = [](const char *file) {
    void *module = nullptr;
    cuda("cuModuleLoadDataEx", &module, readFile(besideProgram(file)).c_str(), 0U, nullptr,
         nullptr);
    return module;
  };
  return {"nvcc",
          [usual = load("nvcc.ptx"), relaxed = load("nvcc_relaxed.ptx")](const Workload &work) {
            return prepareCuda(work.isRelaxed ? relaxed : usual, work);
          }};
}

/// Lanewise is the first.
std::vector<Contender> contendersBeside(const Gpu &gpu) {
  std::vector<Contender> all{throughOpenCl("Lanewise", gpu, "-cl-std=CL3.0")};
  const auto add = [&](const std::string &name, const std::function<Contender()> &make) {
    try {
      all.push_back(make());
    } catch (const std::runtime_error &error) {
      fmt::print("skipped {}: {}\n", name, error.what());
    }
  };
  add("nvcc", throughCuda);
  std::vector<cl_device_id> others = allGpus();
  std::erase(others, lanewiseGpu());
  if (others.empty())
    fmt::print("skipped NVIDIA's OpenCL: no other platform has a GPU\n");
  for (cl_device_id device : others) {
    const std::string name = platformNameOf(device) + " OpenCL";
    add(name, [&] { return throughOpenCl(name, Gpu(device), "-cl-std=CL1.2"); });
  }
  return all;
}

bool agree(const Words &ours, const Words &theirs, float tolerance) {
  const auto real = [](uint32_t word) { return std::bit_cast<float>(word); };
  float largest = 0;
  for (const uint32_t word : theirs)
    largest = std::max(largest, std::abs(real(word)));
  return std::ranges::equal(ours, theirs, [&](uint32_t left, uint32_t right) {
    return tolerance == 0 ? left == right
                          : std::abs(real(left) - real(right)) <= tolerance * largest;
  });
}

double microsecondsPerLaunch(const Prepared &prepared, int launches) {
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < launches; ++count)
    prepared.start();
  prepared.finish();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / launches;
}

bool compare(const Workload &work, std::vector<Contender> &contenders, bool isSmall) {
  const std::string name = work.kernel + (work.isRelaxed ? ", relaxed" : "");
  std::vector<Prepared> runs;
  Words ours;
  for (const Contender &contender : contenders) {
    const Prepared &run = runs.emplace_back(contender.prepare(work));
    run.start();
    run.finish();
    if (ours.empty())
      ours = run.result();
    else if (!agree(ours, run.result(), work.tolerance)) {
      fmt::print("{:23} FAILED: the results differ from those of {}\n", name, contender.name);
      return false;
    }
  }
  if (ours == work.buffers.back()) {
    fmt::print("{:23} FAILED: there are no results\n", name);
    return false;
  }

  // They take turns, so that all see the same clock rates. The best round of each counts.
  std::vector<double> times(runs.size(), INFINITY);
  for (int round = 0; round < (isSmall ? 1 : 7); ++round)
    for (size_t index = 0; index < runs.size(); ++index)
      times[index] = std::min(times[index], microsecondsPerLaunch(runs[index], isSmall ? 2 : 20));
  fmt::print("{:23} {:9.1f} us", name, times[0]);
  for (size_t index = 1; index < runs.size(); ++index)
    fmt::print("   {:.2f}x the speed of {}",
               contenders[index].ratios.emplace_back(times[index] / times[0]),
               contenders[index].name);
  fmt::print("\n");
  return true;
}

bool compareAll(const Gpu &gpu, bool isSmall) {
  std::vector<Contender> contenders = contendersBeside(gpu);
  if (isSmall)
    fmt::print("At these sizes only the results count, and not the times.\n");
  bool allAgree = true;
  for (const auto &make : workloads(isSmall))
    allAgree &= compare(make(), contenders, isSmall);
  for (const auto &[name, prepare, ratios] : contenders) {
    double sum = 0;
    for (const double ratio : ratios)
      sum += std::log(ratio);
    if (!ratios.empty())
      fmt::print("geometric mean: {:.2f}x the speed of {}\n",
                 std::exp(sum / static_cast<double>(ratios.size())), name);
  }
  return allAgree;
}

} // namespace

int main(int count, char **arguments) { return runOnGpu(count, arguments, compareAll); }
