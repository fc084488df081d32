#include "compiler/library/link_builtins.h"

#include "compiler/library/expanders.h"
#include "compiler/library/opaque_types.h"
#include "compiler/support/failure.h"

#include <llvm/Demangle/Demangle.h>

using namespace llvm;

namespace lanewise {
namespace {

struct Builtin {
  Signature signature;
  Expander expand;
};

/// Clang passes the bits of a sampler constant through this function.
Value *expandSamplerConstant(const BuiltinCall &call) {
  return call.builder.CreateIntToPtr(call.operand(0), call.resultType());
}

std::optional<Builtin> findBuiltin(const Function &function) {
  if (function.getName() == "__translate_sampler_initializer")
    return Builtin{.expand = expandSamplerConstant};
  const std::optional<Signature> signature = parseSignature(function.getName());
  if (!signature || signature->parameters.size() != function.arg_size())
    return std::nullopt;
  // The library comes last, as asking it reads its symbols.
  for (const auto find :
       {findConversion, findVectorAccess, findRelational, findAtomic, findAsyncCopy,
        findBlockAccess, findImageFunction, findIntegerDotProduct, findLibraryFunction})
    if (Expander expand = find(*signature))
      return Builtin{*signature, std::move(expand)};
  return std::nullopt;
}

Error expandCalls(Function &declaration, const Builtin &builtin, BitcodeLibrary &library) {
  for (User *user : make_early_inc_range(declaration.users())) {
    auto *call = dyn_cast<CallInst>(user);
    if (!call || call->getCalledFunction() != &declaration)
      return failure("the built-in function " + demangle(declaration.getName()) +
                     " can only be called");
    IRBuilder<> builder(call);
    Value *result = builtin.expand({*call, builtin.signature, builder, library});
    if (!call->getType()->isVoidTy()) {
      if (!result || result->getType() != call->getType())
        return failure("the function " + demangle(declaration.getName()) +
                       " is not defined, and its types match no built-in function");
      call->replaceAllUsesWith(result);
    }
    call->eraseFromParent();
  }
  declaration.eraseFromParent();
  return Error::success();
}

} // namespace

bool isBuiltin(const Function &declaration) { return findBuiltin(declaration).has_value(); }

Error linkBuiltins(Module &module, const BuiltinOptions &options) {
  replaceOpaqueTypes(module);
  return linkChosenBuiltins(module, options, [](const Function &) { return true; });
}

Error linkChosenBuiltins(Module &module, const BuiltinOptions &options,
                         function_ref<bool(const Function &)> isChosen) {
  BitcodeLibrary library(module, options);
  // Expanding adds declarations, none of which needs expanding itself.
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (!function->isDeclaration() || !isChosen(*function))
      continue;
    if (const std::optional<Builtin> builtin = findBuiltin(*function))
      if (Error error = expandCalls(*function, *builtin, library))
        return error;
  }
  return library.link();
}

} // namespace lanewise
