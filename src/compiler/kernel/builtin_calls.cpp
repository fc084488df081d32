#include "compiler/kernel/builtin_calls.h"

using namespace llvm;

namespace lanewise {

BuiltinName builtinNameOf(const Function &function) {
  StringRef rest = function.getName();
  size_t length = 0;
  if (!rest.consume_front("_Z") || rest.consumeInteger(10, length) || length > rest.size())
    return {function.getName(), ""};
  return {rest.take_front(length), rest.drop_front(length)};
}

void replaceBuiltinCalls(Module &module, function_ref<CallLowering(const BuiltinName &)> choose) {
  for (Function &function : make_early_inc_range(module)) {
    if (!function.isDeclaration() || function.isIntrinsic())
      continue;
    const CallLowering lower = choose(builtinNameOf(function));
    if (!lower)
      continue;
    for (User *user : to_vector(function.users())) {
      auto *call = dyn_cast<CallInst>(user);
      if (!call || call->getCalledOperand() != &function)
        continue;
      IRBuilder<> builder(call);
      Value *result = lower(builder, *call);
      if (result && call->getType()->isIntegerTy())
        result = builder.CreateZExtOrTrunc(result, call->getType());
      if (!call->use_empty())
        call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
    if (function.use_empty())
      function.eraseFromParent();
  }
}

} // namespace lanewise
