#include "compiler/library/bitcode_library.h"

#include "abi/manifest.h"
#include "builtins/embedded_bitcode.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Reads the declarations; the linker reads the bodies that it needs.
std::unique_ptr<Module> loadLazily(const LanewiseBitcode &bitcode, LLVMContext &context) {
  const MemoryBufferRef buffer(toStringRef(ArrayRef(bitcode.bytes, bitcode.size)), "built-ins");
  return cantFail(getLazyBitcodeModule(buffer, context));
}

/// The start of an instance's symbol, which ends with the types of result and parameters.
std::string symbolPrefix(const LibraryName &name) {
  return (Twine("_ZN8lanewise") + Twine(name.function.size()) + name.function + "I" + name.type +
          "EE")
      .str();
}

/// From prefix to symbol. Both editions export the same functions.
const StringMap<std::string> &exportedSymbols() {
  static const StringMap<std::string> symbols = [] {
    StringMap<std::string> found;
    LLVMContext context;
    const std::unique_ptr<Module> library = loadLazily(lanewisePortableBitcode, context);
    for (const Function &function : *library) {
      const StringRef symbol = function.getName();
      if (function.hasWeakODRLinkage())
        found[symbol.take_front(symbol.find("EE") + 2)] = symbol;
    }
    return found;
  }();
  return symbols;
}

LibraryName formFor(const LibraryName &name, const BuiltinOptions &options) {
  const PrecisionMode &mode = name.type == "d" ? options.floatMode.f64 : options.floatMode.f32;
  for (const auto &[prefix, applies] :
       {std::pair("relaxed_", options.relaxedMath),
        std::pair("flushed_", mode.denormals != Denormals::Keep),
        std::pair("refined_", options.refinesRoots && mode.rounding == Rounding::Nearest),
        std::pair("estimated_", options.estimatesRoots && mode.rounding == Rounding::Nearest)})
    if (LibraryName form{prefix + name.function, name.type}; applies && libraryExports(form))
      return form;
  return name;
}

/// The library's own notes on language version and compiler must not become the program's.
void removeNamedMetadata(Module &library) {
  for (NamedMDNode &node : make_early_inc_range(library.named_metadata()))
    library.eraseNamedMetadata(&node);
}

/// The only global memory that library functions take as an argument is an image's descriptor, and
/// that never changes. The source language cannot say so.
void markDescriptorLoads(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    const auto *load = dyn_cast<LoadInst>(&instruction);
    if (load && load->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Global) &&
        isa<llvm::Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets()))
      instruction.setMetadata(LLVMContext::MD_invariant_load,
                              MDNode::get(function.getContext(), {}));
  }
}

void adoptLinked(Module &module, const StringSet<> &names) {
  for (const auto &name : names) {
    auto &linked = cast<GlobalObject>(*module.getNamedValue(name.getKey()));
    linked.setLinkage(GlobalValue::InternalLinkage);
    linked.setComdat(nullptr);
    if (auto *function = dyn_cast<Function>(&linked)) {
      // Inlining would pass these on to the kernel.
      function->removeFnAttr("no-jump-tables");
      function->removeFnAttr("frame-pointer");
      markDescriptorLoads(*function);
    }
  }
}

} // namespace

bool libraryExports(const LibraryName &name) {
  return exportedSymbols().contains(symbolPrefix(name));
}

Function &BitcodeLibrary::declare(const LibraryName &name) {
  if (!library)
    library = loadLazily(*options.edition, module.getContext());

  const std::string &symbol = exportedSymbols().at(symbolPrefix(formFor(name, options)));
  const Function &definition = *library->getFunction(symbol);
  auto &declaration = cast<Function>(
      *module.getOrInsertFunction(symbol, definition.getFunctionType(), definition.getAttributes())
           .getCallee());
  declaration.setCallingConv(definition.getCallingConv());
  return declaration;
}

Error BitcodeLibrary::link() {
  if (!library)
    return Error::success();
  removeNamedMetadata(*library);
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, adoptLinked))
    return failure("the built-in library could not be linked");
  return Error::success();
}

CallInst *emitCall(IRBuilderBase &builder, Function &callee, ArrayRef<Value *> arguments) {
  CallInst *call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  return call;
}

} // namespace lanewise
