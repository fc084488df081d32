// What a kernel reaches, and whether it can be compiled.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

struct Reach {
  /// The roots first. Declarations are included.
  llvm::SetVector<llvm::Function *> functions;
  llvm::SetVector<llvm::GlobalVariable *> variables;
};

/// Follows calls and initialisers. In a module that is read lazily it loads what it reaches.
llvm::Expected<Reach> reachOf(llvm::ArrayRef<llvm::Function *> roots);

/// Removes all other functions and variables from the module, and gives internal linkage to all
/// that is left but `root`.
llvm::Error keepOnly(llvm::Function &root);

/// Inlines into the kernel all that it calls, except functions that access no memory and ask to
/// stay out of line. The kernel must be the only function with external linkage.
void inlineCallees(llvm::Function &kernel);

/// Refuses recursion, indirect calls, inline assembly, and symbols that nothing defines, wherever a
/// kernel reaches them. `isLibraryFunction` need not know intrinsics or the built-ins that kernel/
/// lowers.
llvm::Error checkCalls(llvm::Module &module,
                       llvm::function_ref<bool(const llvm::Function &)> isLibraryFunction);

/// Removes `restrict` from the parameters of functions that synchronise. It promises that no other
/// pointer reaches the memory, which would let accesses move across a barrier, but other work-items
/// reach it through the same pointer. Runs after lowerGroupFunctions.
void dropRestrictAcrossBarriers(llvm::Module &module);

} // namespace lanewise
