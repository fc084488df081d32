#include "compiler/support/emit_code.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Transforms/Scalar.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The CPU reorders instructions by itself, and the CPU pipeline reduces the strength of just those
/// loops that repay it.
bool isNeedlessOnCpu(const Pass &pass) {
  static const void *const strengthReduction =
      std::unique_ptr<Pass>(createLoopStrengthReducePass())->getPassID();
  return is_contained<const void *>({&PostRASchedulerID, strengthReduction}, pass.getPassID());
}

/// A target builds its own pipeline, so one of our passes can only be slipped in as it does.
class CodePasses : public legacy::PassManager {
public:
  explicit CodePasses(CodeOptions options) : options_(options) {}

  void add(Pass *pass) override {
    if (options_.isForCpu && isNeedlessOnCpu(*pass)) {
      delete pass;
      return;
    }
    const bool endsSelection = pass->getPassID() == &FinalizeISelID;
    PassManager::add(pass);
    if (options_.afterSelection && endsSelection)
      PassManager::add(options_.afterSelection());
  }

private:
  CodeOptions options_;
};

} // namespace

Bytes emitCode(Module &module, TargetMachine &machine, CodeGenFileType form, CodeOptions options) {
  SmallVector<char, 0> code;
  raw_svector_ostream out(code);
  CodePasses passes(options);
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, out, nullptr, form))
    module.getContext().emitError("this target cannot write that kind of file");
  else
    passes.run(module);
  return {code.begin(), code.end()};
}

} // namespace lanewise
