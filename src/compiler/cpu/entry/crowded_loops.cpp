#include "compiler/cpu/entry/crowded_loops.h"

#include "compiler/support/tally.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kCrowdedLoops("crowded-loops");

/// A load, a store and the wait between them.
constexpr unsigned kInstructionsPerSpill = 3;
/// Planning takes quadratic time, and a larger loop is not limited by its spills.
constexpr size_t kMostInstructions = 2'000;

/// One run of the loop.
struct Pass {
  SmallVector<Instruction *> results;
  SmallPtrSet<const Instruction *, 32> code;
  unsigned carried = 0;
};

bool isVectorWork(const Instruction *step) {
  // An insertion is half of a broadcast.
  return step->getType()->isVectorTy() && !isa<PHINode, InsertElementInst>(step);
}

bool isPrefetch(const Instruction &step) {
  const auto *call = dyn_cast<IntrinsicInst>(&step);
  return call && call->getIntrinsicID() == Intrinsic::prefetch;
}

bool isReadOnlyLoop(BasicBlock &block) {
  return is_contained(successors(&block), &block) && block.hasNPredecessors(2) &&
         succ_size(&block) == 2 && block.size() <= kMostInstructions &&
         none_of(block, [](const Instruction &step) {
           return step.mayHaveSideEffects() && !isPrefetch(step);
         });
}

class CrowdedLoop {
public:
  CrowdedLoop(BasicBlock &loop, const CpuCosts &costs) : loop_(loop), costs_(costs) {}

  /// Empty if the loop is better left whole.
  std::vector<Pass> plan() const {
    unsigned carried = 0;
    for (const PHINode &phi : loop_.phis())
      carried += registersFor(phi);
    if (carried + 2 <= costs_.registers)
      return {};
    // The other registers hold operands.
    const unsigned room = costs_.registers * 3 / 4;
    std::vector<Pass> passes = share(divideCeil(carried, divideCeil(carried, room)));
    const auto costOf = [&](const auto &code, unsigned vectors) {
      return count_if(code, isVectorWork) +
             kInstructionsPerSpill * (std::max(vectors, room) - room);
    };
    int64_t cost = 0;
    for (const Pass &pass : passes)
      cost += costOf(pass.code, pass.carried);
    if (passes.size() < 2 || cost >= costOf(make_pointer_range(loop_), carried))
      return {};
    return passes;
  }

  void replaceWith(ArrayRef<Pass> passes) {
    kCrowdedLoops.add();
    const auto isElsewhere = [&](const BasicBlock *block) { return block != &loop_; };
    BasicBlock *entry = *find_if(predecessors(&loop_), isElsewhere);
    BasicBlock *exit = *find_if(successors(&loop_), isElsewhere);
    BasicBlock *previous = entry;
    for (const Pass &pass : passes) {
      BasicBlock *copy = copyFor(pass);
      copy->replacePhiUsesWith(entry, previous);
      previous->getTerminator()->replaceSuccessorWith(previous == entry ? &loop_ : exit, copy);
      previous = copy;
    }
    exit->replacePhiUsesWith(&loop_, previous);
    loop_.dropAllReferences();
    loop_.eraseFromParent();
  }

private:
  unsigned registersFor(const PHINode &phi) const {
    if (!phi.getType()->isVectorTy())
      return 0;
    return divideCeil(loop_.getDataLayout().getTypeSizeInBits(phi.getType()).getFixedValue(),
                      costs_.access.registerBits);
  }

  void include(Pass &pass, const Instruction &root) const {
    SmallVector<const Value *> pending{&root};
    while (!pending.empty()) {
      const auto *step = dyn_cast<Instruction>(pending.pop_back_val());
      if (!step || step->getParent() != &loop_ || !pass.code.insert(step).second)
        continue;
      if (const auto *phi = dyn_cast<PHINode>(step))
        pass.carried += registersFor(*phi);
      append_range(pending, step->operand_values());
    }
  }

  /// Results that are neighbours in the code tend to share operands, so they stay together.
  std::vector<Pass> share(unsigned mostCarried) const {
    Pass control;
    include(control, *loop_.getTerminator());
    std::vector<Pass> passes{control};
    // The first pass fetches for all.
    for (const Instruction &prefetch : make_filter_range(loop_, isPrefetch))
      include(passes.front(), prefetch);
    for (Instruction &result : loop_) {
      if (all_of(result.users(),
                 [&](const User *user) { return cast<Instruction>(user)->getParent() == &loop_; }))
        continue;
      Pass grown = passes.back();
      include(grown, result);
      if (grown.carried > std::max(mostCarried, passes.back().carried) &&
          !passes.back().results.empty())
        passes.push_back(control);
      include(passes.back(), result);
      passes.back().results.push_back(&result);
    }
    return passes;
  }

  BasicBlock *copyFor(const Pass &pass) {
    BasicBlock *copy = BasicBlock::Create(loop_.getContext(), "pass", loop_.getParent(), &loop_);
    ValueToValueMapTy copies;
    copies[&loop_] = copy;
    for (const Instruction &step : loop_)
      if (pass.code.contains(&step)) {
        Instruction *clone = step.clone();
        clone->insertInto(copy, copy->end());
        copies[&step] = clone;
      }
    for (Instruction &clone : *copy)
      RemapInstruction(&clone, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    for (Instruction *result : pass.results)
      result->replaceUsesOutsideBlock(copies[result], &loop_);
    return copy;
  }

  BasicBlock &loop_;
  const CpuCosts &costs_;
};

} // namespace

void splitCrowdedLoops(Function &function, const CpuCosts &costs) {
  for (BasicBlock &block : make_early_inc_range(function)) {
    if (!isReadOnlyLoop(block))
      continue;
    CrowdedLoop loop(block, costs);
    if (const std::vector<Pass> passes = loop.plan(); !passes.empty())
      loop.replaceWith(passes);
  }
}

} // namespace lanewise::cpu
