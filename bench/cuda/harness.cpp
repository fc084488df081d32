#include "harness.h"

#include <fstream>
#include <stdexcept>

namespace {

void require(cl_int status, const char *step) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(fmt::format("{} failed with {}", step, status));
}

template <typename Query, typename... Arguments>
std::string textOf(Query query, Arguments... arguments) {
  size_t size = 0;
  require(query(arguments..., 0, nullptr, &size), "a query");
  std::vector<char> text(size + 1);
  require(query(arguments..., size, text.data(), nullptr), "a query");
  return text.data();
}

template <typename Handle, typename Factory, typename... Arguments>
Owned<Handle> make(const char *step, cl_int (*release)(Handle), Factory factory,
                   Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Handle made = factory(arguments..., &status);
  require(status, step);
  return {made, release};
}

void printReason(const char *reason, const void * /*details*/, size_t /*size*/, void * /*user*/) {
  fmt::print(stderr, "{}\n", reason);
}

} // namespace

Gpu::Gpu(cl_device_id device)
    : device_(device), context_(make("making a context", clReleaseContext, clCreateContext, nullptr,
                                     1, &device, printReason, nullptr)),
      queue_(make("making a queue", clReleaseCommandQueue, clCreateCommandQueue, context_.get(),
                  device, 0)) {}

std::string Gpu::name() const { return textOf(clGetDeviceInfo, device_, CL_DEVICE_NAME); }

cl_uint Gpu::computeUnits() const {
  cl_uint units = 0;
  require(clGetDeviceInfo(device_, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr),
          "a query");
  return units;
}

Program Gpu::build(const std::string &source, const std::string &options) const {
  const char *text = source.c_str();
  Program program = make("making a program", clReleaseProgram, clCreateProgramWithSource,
                         context_.get(), 1, &text, nullptr);
  if (clBuildProgram(program.get(), 0, nullptr, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error("the build failed:\n" + textOf(clGetProgramBuildInfo, program.get(),
                                                            device_, CL_PROGRAM_BUILD_LOG));
  return program;
}

Kernel Gpu::bind(const Program &program, const std::string &name,
                 const std::vector<Argument> &arguments) const {
  Kernel kernel =
      make("making a kernel", clReleaseKernel, clCreateKernel, program.get(), name.c_str());
  for (cl_uint index = 0; const Argument &argument : arguments) {
    const auto set = [&](size_t size, const void *value) {
      require(clSetKernelArg(kernel.get(), index++, size, value), "setting an argument");
    };
    if (const auto *buffer = std::get_if<Buffer>(&argument))
      set(sizeof(cl_mem), byValue(buffer->get()).data());
    else if (const auto *value = std::get_if<Bytes>(&argument))
      set(value->size(), value->data());
    else
      set(std::get<LocalMemory>(argument).bytes, nullptr);
  }
  return kernel;
}

void Gpu::start(const Kernel &kernel, const Range &range) const {
  require(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), range.dimensions, range.offset.data(),
                                 range.global.data(), range.local ? range.local->data() : nullptr,
                                 0, nullptr, nullptr),
          "a launch");
}

void Gpu::finish() const { require(clFinish(queue_.get()), "waiting for the queue"); }

void Gpu::run(const Program &program, const std::string &name, const Range &range,
              const std::vector<Argument> &arguments) const {
  start(bind(program, name, arguments), range);
  finish();
}

Buffer Gpu::makeBuffer(std::span<const std::byte> contents) const {
  return make("making a buffer", clReleaseMemObject, clCreateBuffer, context_.get(),
              CL_MEM_COPY_HOST_PTR, contents.size(), const_cast<std::byte *>(contents.data()));
}

size_t Gpu::sizeOf(const Buffer &buffer) {
  size_t size = 0;
  require(clGetMemObjectInfo(buffer.get(), CL_MEM_SIZE, sizeof size, &size, nullptr), "a query");
  return size;
}

void Gpu::read(const Buffer &buffer, std::span<std::byte> into) const {
  require(clEnqueueReadBuffer(queue_.get(), buffer.get(), CL_TRUE, 0, into.size(), into.data(), 0,
                              nullptr, nullptr),
          "reading a buffer");
}

std::vector<cl_device_id> allGpus() {
  constexpr cl_uint kMost = 64;
  std::array<cl_platform_id, kMost> platforms{};
  cl_uint count = 0;
  std::vector<cl_device_id> found;
  if (clGetPlatformIDs(kMost, platforms.data(), &count) != CL_SUCCESS)
    return found;
  for (cl_platform_id platform : std::span(platforms).first(std::min(count, kMost)))
    if (cl_device_id device = nullptr;
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_SUCCESS)
      found.push_back(device);
  return found;
}

std::string platformNameOf(cl_device_id device) {
  cl_platform_id platform = nullptr;
  require(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                          static_cast<void *>(&platform), nullptr),
          "a query");
  return textOf(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

cl_device_id lanewiseGpu() {
  for (cl_device_id device : allGpus())
    if (platformNameOf(device) == "Lanewise")
      return device;
  return nullptr;
}

std::filesystem::path besideProgram(const std::string &name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::string readFile(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

int runOnGpu(int argumentCount, char **arguments, bool (*work)(const Gpu &, bool isSmall)) {
  const bool isSmall = argumentCount == 2 && std::string_view(arguments[1]) == "--small";
  if (argumentCount > 1 && !isSmall) {
    fmt::print(stderr, "usage: {} [--small]\n", arguments[0]);
    return 2;
  }
  // A log then keeps what came before a hang.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    cl_device_id device = lanewiseGpu();
    if (!device) {
      fmt::print("skipped: Lanewise offers no GPU; it needs one, and LANEWISE_DEVICES=cuda\n");
      return 77;
    }
    const Gpu gpu(device);
    fmt::print("Lanewise on {}\n", gpu.name());
    return work(gpu, isSmall) ? 0 : 1;
  } catch (const std::exception &error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
