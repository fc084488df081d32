// The functions of src/builtins, whose bitcode is part of this program.
#pragma once

#include "compiler/library/link_builtins.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string>

namespace lanewise {

/// An instance of one of the library's exported templates.
struct LibraryName {
  std::string function;
  /// The template's argument, mangled: "f" for float, "Dv4_f" for float4.
  std::string type;
};

bool libraryExports(const LibraryName &name);

/// Brings library functions into one module. Reads no bitcode unless one is asked for.
class BitcodeLibrary {
public:
  BitcodeLibrary(llvm::Module &module, const BuiltinOptions &options)
      : module(module), options(options) {}

  /// The library must export the name. Gives the form that suits the options, if there are several.
  llvm::Function &declare(const LibraryName &name);

  bool hasDefiniteCasts() const { return options.definiteCasts; }
  bool hasDotProducts() const { return options.hasDotProducts; }

  /// Defines all declared functions, with internal linkage.
  llvm::Error link();

private:
  llvm::Module &module;
  BuiltinOptions options;
  std::unique_ptr<llvm::Module> library;
};

/// Calls a function by its own calling convention.
llvm::CallInst *emitCall(llvm::IRBuilderBase &builder, llvm::Function &callee,
                         llvm::ArrayRef<llvm::Value *> arguments);

} // namespace lanewise
