#include "compiler/cpu/common/budgets.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr size_t kMostLoops = 200;

/// About how many machine instructions it becomes.
unsigned weightOf(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  const bool isLaneByLane =
      call &&
      is_contained({Intrinsic::masked_gather, Intrinsic::masked_scatter}, call->getIntrinsicID());
  return isLaneByLane ? 24 : 1;
}

} // namespace

bool hasTooManyLoops(Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return backEdges.size() > kMostLoops;
}

bool isTooBranchyToOptimise(const Module &module, const VariantKey &key) {
  const bool isQuick = key.effort == Effort::Quick;
  if (key.check == CheckLevel::Off && !isQuick)
    return false;
  // Each check adds a call, across which values stay live.
  const size_t mostChecked = isQuick ? 1200 : 3000;
  const size_t mostBlocks = key.check == CheckLevel::Off ? 6000 : mostChecked;
  return any_of(module, [&](const Function &function) { return function.size() > mostBlocks; });
}

void splitLongBlocks(Function &function, Effort effort) {
  const unsigned most = effort == Effort::Quick ? 1000 : 3000;
  for (BasicBlock &block : function) {
    unsigned weight = 0;
    const auto cut = find_if(block, [&](const Instruction &step) {
      return !isa<PHINode, AllocaInst>(step) && (weight += weightOf(step)) > most;
    });
    const bool leavesVariables =
        cut != block.end() && any_of(make_range(cut, block.end()), IsaPred<AllocaInst>);
    // LLVM would join the pieces again, unless their addresses are taken.
    if (cut != block.end() && !leavesVariables)
      BlockAddress::get(block.splitBasicBlock(cut));
  }
}

} // namespace lanewise::cpu
