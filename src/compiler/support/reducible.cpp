#include "compiler/support/reducible.h"

#include "compiler/support/llvm_passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise {

void makeReducible(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  ReversePostOrderTraversal<const Function *> order(&function);
  // If a block branches to two entries of a cycle, LLVM 22's pass redirects one edge but moves the
  // phis of both. With critical edges split, no block does.
  if (containsIrreducibleCFG<const BasicBlock *>(order, loops))
    runLlvmPasses(function, "lower-switch,break-crit-edges,fix-irreducible", nullptr);
}

} // namespace lanewise
