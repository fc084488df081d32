// What the programs of this folder share. They reach Lanewise through the OpenCL loader.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

using Bytes = std::vector<std::byte>;
using Extent = std::array<size_t, 3>;

struct Range {
  cl_uint dimensions = 1;
  Extent offset{};
  Extent global{1, 1, 1};
  std::optional<Extent> local;
};

template <typename T> Bytes byValue(const T &value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

template <typename Handle> using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;
using Buffer = Owned<cl_mem>;
using Program = Owned<cl_program>;
using Kernel = Owned<cl_kernel>;

struct LocalMemory {
  size_t bytes;
};
using Argument = std::variant<Buffer, Bytes, LocalMemory>;

/// A device with a context and a queue. Every failure is thrown as std::runtime_error.
class Gpu {
public:
  explicit Gpu(cl_device_id device);

  std::string name() const;
  cl_uint computeUnits() const;

  Program build(const std::string &source, const std::string &options) const;
  Kernel bind(const Program &program, const std::string &name,
              const std::vector<Argument> &arguments) const;
  void start(const Kernel &kernel, const Range &range) const;
  void finish() const;
  void run(const Program &program, const std::string &name, const Range &range,
           const std::vector<Argument> &arguments) const;

  template <typename T> Buffer upload(const std::vector<T> &values) const {
    return makeBuffer(std::as_bytes(std::span(values)));
  }
  template <typename T> std::vector<T> download(const Buffer &buffer) const {
    std::vector<T> values(sizeOf(buffer) / sizeof(T));
    read(buffer, std::as_writable_bytes(std::span(values)));
    return values;
  }

private:
  Buffer makeBuffer(std::span<const std::byte> contents) const;
  static size_t sizeOf(const Buffer &buffer);
  void read(const Buffer &buffer, std::span<std::byte> into) const;

  cl_device_id device_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
};

/// The first of each platform.
std::vector<cl_device_id> allGpus();
/// The first of Lanewise's; null if it offers none.
cl_device_id lanewiseGpu();
std::string platformNameOf(cl_device_id device);

/// The folder can be copied to another machine, so files are found beside the running program.
std::filesystem::path besideProgram(const std::string &name);
std::string readFile(const std::filesystem::path &path);

/// Does `work` on Lanewise's GPU, and returns the exit status: 0 if it returns true, 77 if there is
/// no such device, and else 1. The only option is --small, for sizes that a simulator can run.
int runOnGpu(int argumentCount, char **arguments, bool (*work)(const Gpu &, bool isSmall));
