#pragma once

#include "abi/cpu_launch.h"
#include "abi/messages.h"

namespace lanewise {

/// A variant's shared object, placed in memory without the system's loader. That takes time in
/// proportion to all that it has loaded, and two mappings for each object, of which a process may
/// have about 65,000. Images side by side share one. Debuggers and profilers cannot name them.
class CodeImage {
public:
  /// `code` must come from our compiler.
  explicit CodeImage(const Bytes &code);
  CodeImage(const CodeImage &) = delete;
  CodeImage &operator=(const CodeImage &) = delete;
  ~CodeImage();

  /// Null if there was no memory, or if the object needs more of a loader than this does.
  KernelEntry entry() const { return entry_; }

private:
  std::byte *start_ = nullptr;
  size_t bytes_ = 0;
  KernelEntry entry_ = nullptr;
};

} // namespace lanewise
