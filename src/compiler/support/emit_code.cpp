#include "compiler/support/emit_code.h"

#include "compiler/support/masked_load_folds.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/LegacyPassManager.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A target builds its own pipeline, so one of our passes can only be slipped in as it does.
class CodePasses : public legacy::PassManager {
public:
  explicit CodePasses(const Triple &triple) : isX86(triple.isX86()) {}

  void add(Pass *pass) override {
    const bool endsSelection = pass->getPassID() == &FinalizeISelID;
    PassManager::add(pass);
    if (isX86 && endsSelection)
      PassManager::add(createMaskedLoadPinner());
  }

private:
  bool isX86;
};

} // namespace

Bytes emitCode(Module &module, TargetMachine &machine, CodeGenFileType form) {
  SmallVector<char, 0> code;
  raw_svector_ostream out(code);
  CodePasses passes(module.getTargetTriple());
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, out, nullptr, form))
    module.getContext().emitError("this target cannot write that kind of file");
  else
    passes.run(module);
  return {code.begin(), code.end()};
}

} // namespace lanewise
