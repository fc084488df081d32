// What the CUDA check and the CUDA benchmark share.
#pragma once

#include "cuda/program.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace lanewise::cuda {

/// The folder can be copied to another machine, so files are found beside the running program.
inline std::filesystem::path besideProgram(const char *name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

/// Returns the exit status: 1 if `work` throws or returns false. Without a GPU nothing fails.
inline int runOnGpu(const char *ptxName, bool (*work)(const Program &)) {
  try {
    const Device device;
    fmt::print("{}\n", device.name());
    std::ifstream file(besideProgram(ptxName));
    if (!file)
      throw Error("cannot read " + besideProgram(ptxName).string());
    return work(Program(std::string(std::istreambuf_iterator<char>(file), {}))) ? 0 : 1;
  } catch (const Unavailable &reason) {
    fmt::print("skipped: no NVIDIA GPU ({})\n", reason.what());
    return 0;
  } catch (const std::exception &error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}

} // namespace lanewise::cuda
