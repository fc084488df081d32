#include "compiler/support/emit_code.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>

using namespace llvm;

namespace lanewise {

Bytes emitCode(Module &module, TargetMachine &machine, CodeGenFileType form) {
  SmallVector<char, 0> code;
  raw_svector_ostream out(code);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, out, nullptr, form))
    module.getContext().emitError("this target cannot write that kind of file");
  else
    passes.run(module);
  return {code.begin(), code.end()};
}

} // namespace lanewise
