#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace lanewise {

/// A function's loops and their trip counts, outside a pass manager.
struct LoopAnalyses {
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops{dominators};
  llvm::AssumptionCache assumptions;
  llvm::TargetLibraryInfoImpl libraryImplementation;
  llvm::TargetLibraryInfo library{libraryImplementation};
  llvm::ScalarEvolution evolution;

  explicit LoopAnalyses(llvm::Function &function)
      : dominators(function), assumptions(function),
        libraryImplementation(function.getParent()->getTargetTriple()),
        evolution(function, library, assumptions, dominators, loops) {}
};

inline int64_t accessCountOf(const llvm::Loop &loop) {
  int64_t count = 0;
  for (const llvm::BasicBlock *block : loop.blocks())
    count += llvm::count_if(*block, std::mem_fn(&llvm::Instruction::mayReadOrWriteMemory));
  return count;
}

} // namespace lanewise
