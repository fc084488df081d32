#include "compiler/support/more_parameters.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {

Function *copyWithParameters(Function &original, ArrayRef<Type *> further) {
  SmallVector<Type *> types(original.getFunctionType()->params());
  append_range(types, further);
  Function *copy =
      Function::Create(FunctionType::get(original.getReturnType(), types, false),
                       GlobalValue::InternalLinkage, original.getName(), original.getParent());
  ValueToValueMapTy copies;
  for (const auto [from, to] : zip(original.args(), copy->args()))
    copies[&from] = &to;
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(copy, &original, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  copy->removeFnAttr(Attribute::Memory);
  return copy;
}

CallInst *redirectCall(CallInst &call, Function &copy, ArrayRef<Value *> further) {
  SmallVector<Value *> arguments(call.args());
  append_range(arguments, further);
  CallInst *replacement = IRBuilder<>(&call).CreateCall(&copy, arguments);
  replacement->setAttributes(call.getAttributes());
  replacement->removeFnAttr(Attribute::Memory);
  call.replaceAllUsesWith(replacement);
  call.eraseFromParent();
  return replacement;
}

} // namespace lanewise
