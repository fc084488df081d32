// The passes that lanewise-opt can run. Each file in passes/ registers those of one folder:
//
//   const RegisteredPass example("example", "What it does", [](llvm::Module &module) {
//     runExample(module);
//     return llvm::Error::success();
//   });
//
// A pass that takes parameters declares them as llvm::cl options in the same file. An analysis
// prints its result to llvm::outs().
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <functional>
#include <map>

namespace lanewise {

struct RegisteredPass {
  using Run = std::function<llvm::Error(llvm::Module &)>;

  RegisteredPass(llvm::StringRef name, llvm::StringRef summary, Run run)
      : summary(summary), run(std::move(run)) {
    byName()[name] = this;
  }

  static std::map<llvm::StringRef, const RegisteredPass *> &byName() {
    static std::map<llvm::StringRef, const RegisteredPass *> passes;
    return passes;
  }

  llvm::StringRef summary;
  Run run;
};

/// Runs `pass` on the functions that the module defines at the start.
inline RegisteredPass::Run onEachFunction(const std::function<void(llvm::Function &)> &pass) {
  return [=](llvm::Module &module) {
    for (llvm::Function *function : llvm::to_vector(llvm::make_pointer_range(module)))
      if (!function->isDeclaration())
        pass(*function);
    return llvm::Error::success();
  };
}

} // namespace lanewise
