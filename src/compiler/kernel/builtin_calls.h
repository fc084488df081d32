// Finding and replacing calls of built-in functions by their OpenCL C names.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lanewise {

struct BuiltinName {
  /// As the source spells it.
  llvm::StringRef name;
  /// The parameter types in Itanium mangling; empty if the symbol is not mangled.
  llvm::StringRef parameters;

  bool firstParameterIsUnsigned() const {
    return !parameters.empty() && llvm::StringRef("htjm").contains(parameters.front());
  }
};

BuiltinName builtinNameOf(const llvm::Function &function);

/// Emits the code for one call, and returns its result or, for a void function, null.
using CallLowering = std::function<llvm::Value *(llvm::IRBuilderBase &, llvm::CallInst &)>;

/// Replaces the calls of each declaration for which `choose` gives a lowering, and removes it.
void replaceBuiltinCalls(llvm::Module &module,
                         llvm::function_ref<CallLowering(const BuiltinName &)> choose);

} // namespace lanewise
