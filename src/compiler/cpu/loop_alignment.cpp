#include "compiler/cpu/loop_alignment.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr unsigned kLineBytes = 64;
/// About as many as fit in two lines.
constexpr size_t kMostInstructions = 32;

} // namespace

void alignShortLoops(Function &function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    size_t instructions = 0;
    for (const BasicBlock *block : loop->blocks())
      instructions += block->size();
    if (loop->isInnermost() && instructions <= kMostInstructions)
      addStringMetadataToLoop(loop, "llvm.loop.align", kLineBytes);
  }
}

} // namespace lanewise::cpu
