#include "compiler/gpu/link_library.h"

#include "compiler/gpu/native_maths.h"
#include "compiler/gpu/retarget.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/program_options.h"
#include "compiler/library/link_builtins.h"
#include "compiler/support/failure.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace lanewise {
namespace {

BuiltinOptions builtinOptionsOf(const Module &module) {
  BuiltinOptions options;
  for (const Function &function : module) {
    const ProgramOptions program = programOptionsOf(function);
    options.relaxedMath |= program.relaxedMath;
    if (program.floatMode != FloatMode{})
      options.floatMode = program.floatMode;
  }
  return options;
}

Error linkAndRetarget(Module &module, const Triple &triple, const BuiltinOptions &options) {
  lowerNativeMaths(module, triple, options.relaxedMath);
  if (Error error = linkBuiltins(module, options))
    return error;
  retarget(module, triple);
  return Error::success();
}

/// Renames `declaration`, and defines the new name in `library` as a call of the old one.
void defineThroughLibrary(Function &declaration, Module &library) {
  FunctionType *type = declaration.getFunctionType();
  const FunctionCallee builtin = library.getOrInsertFunction(declaration.getName(), type);
  declaration.setName("lanewise.library." + declaration.getName().str());
  Function *caller =
      Function::Create(type, GlobalValue::ExternalLinkage, declaration.getName(), library);
  IRBuilder<> builder(BasicBlock::Create(library.getContext(), "", caller));
  Value *result =
      builder.CreateCall(builtin, to_vector_of<Value *>(make_pointer_range(caller->args())));
  if (result->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(result);
}

} // namespace

bool isLinkable(const Function &declaration) {
  const Module &module = *declaration.getParent();
  const auto isPortable = [&](Type *type) {
    return !type->isTargetExtTy() &&
           (!type->isPointerTy() || type == pointerType(module, AddressSpace::Global) ||
            type == pointerType(module, AddressSpace::Local));
  };
  return isBuiltin(declaration) && (module.getTargetTriple().isSPIR() ||
                                    all_of(declaration.getFunctionType()->subtypes(), isPortable));
}

Error linkLibrary(Module &module, const Triple &triple) {
  const BuiltinOptions options = builtinOptionsOf(module);
  if (module.getTargetTriple().isSPIR())
    return linkAndRetarget(module, triple, options);

  // The library is for spir64, so the functions that the GPU's own IR calls are prepared apart.
  auto library = std::make_unique<Module>("library", module.getContext());
  library->setTargetTriple(Triple("spir64-unknown-unknown"));
  library->setDataLayout(library->getTargetTriple().computeDataLayout());
  for (Function &function : module)
    if (function.isDeclaration() && isLinkable(function))
      defineThroughLibrary(function, *library);
  if (Error error = linkAndRetarget(*library, triple, options))
    return error;
  if (Linker::linkModules(module, std::move(library)))
    return failure("the IR cannot be linked with the built-in library");
  return Error::success();
}

} // namespace lanewise
