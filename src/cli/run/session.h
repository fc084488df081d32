// One kernel on the device, with its arguments set.
#pragma once

#include "abi/messages.h"
#include "cli/run/bindings.h"

#include <memory>

namespace lanewise::cli {

/// `local` and `offset` may be empty.
struct Range {
  std::vector<uint64_t> global, local, offset;
};

class Session {
public:
  /// Memory arguments are copied from `bindings` and back to them. For `fenced`, see fences.h.
  Session(cl_device_id device, const ProgramImage &image, const KernelManifest &kernel,
          std::vector<Binding> &bindings, bool fenced);

  /// Runs the kernel on the first contents of its arguments, and returns the seconds that it took.
  double launch(const Range &range);

  void readResults();

private:
  enum class Direction : uint8_t { ToDevice, FromDevice };

  template <typename T> T own(T handle, cl_int (*release)(T)) {
    if (handle)
      owned_.emplace_back(handle, release);
    return handle;
  }

  void setArgument(cl_uint index);
  cl_mem createBuffer(const Binding &binding);
  cl_mem createImage(const Binding &binding);
  void copy(size_t index, Direction direction);
  void validate(const Range &range) const;

  cl_device_id device_;
  const KernelManifest &manifest_;
  std::vector<Binding> &bindings_;
  bool fenced_;
  std::vector<std::shared_ptr<void>> owned_;
  std::vector<cl_mem> memories_;
  cl_context context_;
  cl_command_queue queue_;
  cl_kernel kernel_;
  bool hasRun_ = false;
};

} // namespace lanewise::cli
