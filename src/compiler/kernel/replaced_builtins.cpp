#include "compiler/kernel/replaced_builtins.h"

using namespace llvm;

namespace lanewise {

void restoreUnreplacedBuiltins(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    if (!function.isDeclaration() || !name.consume_back(kReplacementSuffix))
      continue;
    if (Function *builtin = module.getFunction(name)) {
      function.replaceAllUsesWith(builtin);
      function.eraseFromParent();
    } else {
      function.setName(name.str());
    }
  }
}

} // namespace lanewise
