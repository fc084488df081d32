#pragma once

#include "abi/manifest.h"
#include "compiler/kernel/implicit_values.h"

#include <map>

namespace lanewise {

/// Answers one kernel's implicit queries, each once, at the kernel's start. A target says which
/// values its hardware and ABI supply. The others are derived from those where they can be, and
/// else stay queries, which layOutArgumentBlock then turns into parameters.
class ImplicitResolver {
public:
  ImplicitResolver(llvm::Function &kernel, KernelManifest &manifest, unsigned waveWidth);
  virtual ~ImplicitResolver() = default;

  /// Also replaces the manifest's implicit arguments by those that the target supplied.
  void resolve();

protected:
  /// Runs before the first query is answered.
  virtual void begin() {}
  /// An integer of any width, or null if the target does not supply this value.
  virtual llvm::Value *read(ImplicitQuery query) = 0;

  llvm::Value *get(ImplicitValue value, unsigned dimension = 0);
  /// Lists an argument in the manifest, once.
  void declare(const ImplicitArgument &argument);
  /// Calls the intrinsic for the query's dimension, and lists the register that it reads.
  llvm::Value *readRegister(ImplicitQuery query, const std::array<llvm::Intrinsic::ID, 3> &reads,
                            llvm::StringRef name);

  llvm::IRBuilderBase &builder() { return builder_; }
  bool hasUniformGroups() const { return manifest_.requiresUniformGroups; }
  const std::optional<GroupSize> &requiredSize() const {
    return manifest_.attributes.requiredGroupSize;
  }

private:
  llvm::Value *fold(ImplicitQuery query);
  llvm::Value *derive(ImplicitQuery query);

  llvm::Function &kernel_;
  KernelManifest &manifest_;
  unsigned waveWidth_;
  llvm::IRBuilder<> builder_;
  std::map<std::pair<ImplicitValue, unsigned>, llvm::Value *> values_;
};

} // namespace lanewise
