// Measures what a program waits for besides its kernels, on the only visible OpenCL platform.
//
//   latency start              get as far as a command queue
//   latency build FILE NONCE   build FILE with NONCE written into its code, and launch it once
//   latency launch             time the overhead of launches
//   latency replay             time 1,000 small launches, enqueued and from a command buffer
//
// Results go to standard output as key=value lines.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

// This is CLOCK_MONOTONIC, so the parent process can compare its readings with ours.
using Clock = std::chrono::steady_clock;

enum class Exit { Error = 2, Build = 3, Wrong = 4 };

[[noreturn]] void fail(Exit status, std::string_view message) {
  std::cerr << message << '\n';
  std::_Exit(static_cast<int>(status));
}

void check(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS)
    fail(Exit::Error, std::string(call) + " returned " + std::to_string(status));
}

// Calls a function that reports its status through its last parameter.
template <typename Function, typename... Arguments>
auto create(std::string_view call, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto object = function(arguments..., &status);
  check(status, call);
  return object;
}

template <typename Function, typename... Arguments>
std::string queryString(Function function, Arguments... arguments) {
  size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "a string query");
  std::vector<char> text(size + 1);
  check(function(arguments..., size, text.data(), nullptr), "a string query");
  return text.data();
}

template <typename Value> void report(std::string_view key, const Value &value) {
  std::cout << key << '=' << value << std::endl;
}

template <typename Action> double microseconds(Action action) {
  const auto start = Clock::now();
  action();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

template <typename Action> double medianMicroseconds(size_t repeats, Action action) {
  std::vector<double> samples(repeats);
  for (double &sample : samples)
    sample = microseconds(action);
  std::ranges::sort(samples);
  return samples[repeats / 2];
}

// Its objects live until the process exits.
class Runtime {
public:
  Runtime() {
    cl_uint count = 0;
    check(clGetPlatformIDs(1, &platform_, &count), "clGetPlatformIDs");
    if (count != 1)
      fail(Exit::Error, "expected one platform, found " + std::to_string(count));
    check(clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
    context_ = create("clCreateContext", clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = create("clCreateCommandQueueWithProperties", clCreateCommandQueueWithProperties,
                    context_, device_, nullptr);
  }

  std::string description() const {
    return queryString(clGetPlatformInfo, platform_, CL_PLATFORM_NAME) + ", driver " +
           queryString(clGetDeviceInfo, device_, CL_DRIVER_VERSION);
  }

  // Builds `source` and returns its kernel `entry`, with `arguments` set.
  cl_kernel build(const std::string &source, const std::vector<cl_mem> &arguments) const {
    const char *text = source.c_str();
    cl_program program =
        create("clCreateProgramWithSource", clCreateProgramWithSource, context_, 1, &text, nullptr);
    if (clBuildProgram(program, 1, &device_, "", nullptr, nullptr) != CL_SUCCESS)
      fail(Exit::Build, queryString(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
    cl_kernel kernel = create("clCreateKernel", clCreateKernel, program, "entry");
    for (cl_uint i = 0; i < arguments.size(); ++i)
      check(clSetKernelArg(kernel, i, sizeof(cl_mem), &arguments[i]), "clSetKernelArg");
    return kernel;
  }

  template <typename Element> cl_mem upload(std::vector<Element> contents) const {
    return create("clCreateBuffer", clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR,
                  contents.size() * sizeof(Element), contents.data());
  }

  template <typename Element> std::vector<Element> download(cl_mem buffer, size_t count) const {
    std::vector<Element> contents(count);
    check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, count * sizeof(Element), contents.data(),
                              0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    return contents;
  }

  // Enqueues `kernel` `times` times and waits for the last to finish.
  void run(cl_kernel kernel, size_t items, int times = 1) const {
    for (int i = 0; i < times; ++i)
      check(
          clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    check(clFinish(queue_), "clFinish");
  }

  // Returns a function that replays `times` launches and waits for them.
  auto record(cl_kernel kernel, size_t items, int times) const {
    void *const none = nullptr;
    cl_int status = CL_SUCCESS;
    void *buffer = extension<void *>("clCreateCommandBufferKHR", 1U, &queue_, none, &status);
    check(status, "clCreateCommandBufferKHR");
    for (int i = 0; i < times; ++i)
      check(extension("clCommandNDRangeKernelKHR", buffer, none, none, kernel, 1U, none, &items,
                      none, 0U, none, none, none),
            "clCommandNDRangeKernelKHR");
    check(extension("clFinalizeCommandBufferKHR", buffer), "clFinalizeCommandBufferKHR");
    return [=, this] {
      check(extension("clEnqueueCommandBufferKHR", 0U, none, buffer, 0U, none, none),
            "clEnqueueCommandBufferKHR");
      check(clFinish(queue_), "clFinish");
    };
  }

private:
  // The headers may have an older revision of the call than the drivers.
  template <typename Result = cl_int, typename... Arguments>
  Result extension(const char *name, Arguments... arguments) const {
    void *address = clGetExtensionFunctionAddressForPlatform(platform_, name);
    if (!address)
      fail(Exit::Error, std::string(name) + " is missing");
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
};

std::string sourceWithNonce(const std::string &path, const std::string &nonce) {
  constexpr std::string_view placeholder = "NONCE";
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  std::string source = contents.str();
  const size_t position = source.rfind(placeholder);
  if (position == std::string::npos)
    fail(Exit::Error, path + " is unreadable or has no NONCE");
  return source.replace(position, placeholder.size(), nonce + "u");
}

void measureBuild(const Runtime &runtime, const std::string &path, const std::string &nonce) {
  constexpr size_t items = 256;
  const std::string source = sourceWithNonce(path, nonce);
  cl_mem in = runtime.upload(std::vector(items, 0.5f));
  cl_mem out = runtime.upload(std::vector(items, std::numeric_limits<float>::quiet_NaN()));
  cl_mem tag = runtime.upload(std::vector<cl_uint>(1));

  const auto buildAndRun = [&] { runtime.run(runtime.build(source, {in, out, tag}), items); };
  report("build_ms", microseconds(buildAndRun) / 1000);

  if (std::to_string(runtime.download<cl_uint>(tag, 1)[0]) != nonce)
    fail(Exit::Wrong, "the kernel did not write this build's nonce");
  const auto isFinite = [](float value) { return std::isfinite(value); };
  if (!std::ranges::all_of(runtime.download<float>(out, items), isFinite))
    fail(Exit::Wrong, "the kernel did not write every output");
}

void measureRoundTrip(const Runtime &runtime) {
  cl_kernel empty = runtime.build("__kernel void entry(void) {}", {});
  runtime.run(empty, 1, 100);
  report("round_trip_us", medianMicroseconds(2001, [&] { runtime.run(empty, 1); }));
}

constexpr const char *kIncrement =
    "__kernel void entry(__global int *counts) { counts[get_global_id(0)] += 1; }";

void measureReplay(const Runtime &runtime) {
  constexpr size_t items = 1024;
  constexpr int launches = 1000;
  constexpr int repeats = 21;
  cl_mem counts = runtime.upload(std::vector<cl_int>(items));
  cl_kernel increment = runtime.build(kIncrement, {counts});
  report("enqueued_us",
         medianMicroseconds(repeats, [&] { runtime.run(increment, items, launches); }));
  report("replayed_us", medianMicroseconds(repeats, runtime.record(increment, items, launches)));

  if (runtime.download<cl_int>(counts, items) != std::vector<cl_int>(items, 2 * repeats * launches))
    fail(Exit::Wrong, "the replayed launches lost an update");
}

void measureChain(const Runtime &runtime) {
  constexpr size_t items = 1024;
  constexpr int warmUps = 100;
  constexpr int launches = 10'000;
  cl_mem counts = runtime.upload(std::vector<cl_int>(items));
  cl_kernel increment = runtime.build(kIncrement, {counts});
  runtime.run(increment, items, warmUps);
  report("chained_us", microseconds([&] { runtime.run(increment, items, launches); }) / launches);

  if (runtime.download<cl_int>(counts, items) != std::vector<cl_int>(items, warmUps + launches))
    fail(Exit::Wrong, "the dependent launches lost an update");
}

// getrusage() would not do: its peak carries over from the parent through exec.
double peakResidentMebibytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

} // namespace

int main(int argc, char **argv) {
  const Runtime runtime;
  report("ready_ns", std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
  report("platform", runtime.description());

  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "build" && argc == 4) {
    measureBuild(runtime, argv[2], argv[3]);
  } else if (mode == "launch") {
    measureRoundTrip(runtime);
    measureChain(runtime);
  } else if (mode == "replay") {
    measureReplay(runtime);
  } else if (mode != "start") {
    fail(Exit::Error, "usage: latency start | build FILE NONCE | launch | replay");
  }
  report("peak_rss_mib", peakResidentMebibytes());
}
