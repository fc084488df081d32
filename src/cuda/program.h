// Launches the PTX of `lanewise compile`, knowing nothing of a kernel but its manifest.
#pragma once

#include "abi/manifest.h"
#include "cuda/device.h"
#include "runtime/support/box.h"

#include <span>
#include <string_view>
#include <variant>

namespace lanewise::cuda {

struct LocalMemory {
  uint32_t bytes;
};

/// An image is a buffer that holds its ImageDescriptor, and a sampler its CLK_ bits in a uint64_t.
using KernelArgument = std::variant<const Buffer *, LocalMemory, std::span<const std::byte>>;

/// `value` must outlive the call of launch.
template <typename T> KernelArgument byValue(const T &value) {
  return std::as_bytes(std::span(&value, 1));
}

class Program {
public:
  explicit Program(const std::string &ptx);
  Program(const Program &) = delete;
  Program &operator=(const Program &) = delete;
  ~Program();

  /// Returns what the kernel printed. Waits for the kernel only if it uses printf or the sync
  /// buffer. `range.local` may be absent if the kernel requires a size.
  std::string launch(std::string_view kernel, const NDRange &range,
                     const std::vector<KernelArgument> &arguments) const;

private:
  ProgramManifest manifest_;
  Handle module_ = nullptr;
};

} // namespace lanewise::cuda
