// Lets a debugger print the variables of a kernel that was built with -g -cl-opt-disable.
//
// lowerKernel() cuts the kernel at barriers and gives each work-item its own copy of what lives
// across them, which debug records do not survive. So each variable's address is passed to a marker
// call, at the start and after each barrier. Being ordinary operands, the addresses stay right; the
// markers then become stores to pointers that the debug information describes.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace lanewise {

class VisibleVariables {
public:
  /// Before lowerKernel(), for one lane. Also keeps the kernel's accesses in source order.
  void mark(llvm::Function &kernel);
  /// After it.
  void describe(llvm::Module &module) const;

private:
  struct Variable {
    llvm::DILocalVariable *description;
    llvm::DebugLoc place;
    llvm::Value *address;
  };

  void addPrivateVariables(llvm::Function &kernel);
  void addSharedVariables(llvm::Module &module);

  std::vector<Variable> variables;
};

} // namespace lanewise
