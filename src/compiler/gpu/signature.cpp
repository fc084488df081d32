#include "compiler/gpu/signature.h"

using namespace llvm;

namespace lanewise {

Function &changeSignature(Function &function, FunctionType *type, AdoptParameter adopt) {
  Function *changed = Function::Create(type, function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(), changed);
  changed->copyAttributesFrom(&function);
  changed->copyMetadata(&function, 0);
  changed->takeName(&function);
  changed->updateAfterNameChange();
  changed->splice(changed->begin(), &function);

  if (!changed->isDeclaration()) {
    BasicBlock &entry = changed->getEntryBlock();
    IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    for (auto [old, now] : zip(function.args(), changed->args())) {
      now.takeName(&old);
      old.replaceAllUsesWith(adopt ? adopt(builder, old, now) : &now);
    }
  }
  function.replaceAllUsesWith(changed);
  function.eraseFromParent();
  return *changed;
}

Function &appendParameters(Function &function, ArrayRef<Type *> types) {
  SmallVector<Type *> parameters(function.getFunctionType()->params());
  append_range(parameters, types);
  return changeSignature(function, FunctionType::get(function.getReturnType(), parameters, false));
}

} // namespace lanewise
