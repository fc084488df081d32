#pragma once

#include "abi/messages.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// The StepObserver of a variant. If the request names a dump directory, it verifies the IR after
/// each step and writes it to KERNEL-HASH.NUMBER-STEP.ll; the hash is that of the program and key.
class StepDumper {
public:
  explicit StepDumper(const VariantRequest &request);

  bool isEnabled() const { return !stem.empty(); }
  void operator()(llvm::StringRef step, const llvm::Module &module);
  void write(const llvm::Twine &suffix, llvm::ArrayRef<uint8_t> content);
  /// The first step that left invalid IR, or the first file that could not be written.
  llvm::Error takeError();

private:
  void remember(llvm::Error error);

  std::string stem;
  unsigned steps = 0;
  std::string firstProblem;
};

} // namespace lanewise
