#pragma once

#include "runtime/cpu/code/code_image.h"

namespace lanewise {

/// A variant's shared object, loaded into this process. It keeps no descriptor open.
class LoadedCode {
public:
  /// Loads from `path`, where debuggers and profilers can find the object, if that is given and
  /// works, and else from `code`. Once many are loaded, further ones become images.
  LoadedCode(const Bytes &code, const std::string &path);
  LoadedCode(const LoadedCode &) = delete;
  LoadedCode &operator=(const LoadedCode &) = delete;
  ~LoadedCode();

  /// Null if loading failed.
  KernelEntry entry() const { return entry_; }
  const std::string &problem() const { return problem_; }

private:
  void load(const std::string &path, const Bytes &code);
  void loadFromMemory(const Bytes &code);

  void *library_ = nullptr;
  std::optional<CodeImage> image_;
  KernelEntry entry_ = nullptr;
  std::string problem_;
};

} // namespace lanewise
