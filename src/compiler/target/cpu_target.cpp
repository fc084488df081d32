#include "compiler/target/cpu_target.h"

#include "compiler/library/machine_operations.h"

#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace lanewise {

bool CpuTarget::has(StringRef feature) const {
  return machine_->getMCSubtargetInfo()->checkFeatures(("+" + feature).str());
}

Error CpuTarget::linkLibrary(Module &module, BuiltinOptions options) const {
  chooseLibrary(options);
  if (Error error = linkBuiltins(module, options))
    return error;
  for (Function &function : module) {
    if (!function.isDeclaration() || !isMachineOperation(function))
      continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::Speculatable);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    const SmallVector<Value *> operands(make_pointer_range(function.args()));
    builder.CreateRet(emitOperation(builder, function, operands));
  }
  return Error::success();
}

} // namespace lanewise
