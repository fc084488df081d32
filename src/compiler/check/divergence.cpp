// Follows whatever may differ between the work-items of a group. After a branch on such a value,
// they are apart until its post-dominator, and what merges there or on the way differs too.
#include "compiler/check/divergence.h"

#include "compiler/kernel/collectives.h"
#include "compiler/kernel/implicit_values.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::check {
namespace {

/// Even if its operands are the same for all.
bool mayDiffer(const Instruction &instruction) {
  if (const std::optional<ImplicitQuery> query = asImplicitQuery(instruction))
    return query->value == ImplicitValue::LocalId || query->value == ImplicitValue::GlobalId;
  const auto *call = dyn_cast<CallInst>(&instruction);
  return isa<AllocaInst>(instruction) || instruction.mayReadFromMemory() ||
         (call && (call->isConvergent() || asCollective(*call)));
}

bool isGroupCollective(const Instruction &instruction) {
  const std::optional<Collective> collective = asCollective(instruction);
  return collective && collective->scope == CollectiveScope::WorkGroup;
}

} // namespace

SmallVector<CallInst *> findDivergentBarriers(Function &kernel) {
  SmallVector<CallInst *> barriers;
  SetVector<Value *> differing;
  for (Instruction &instruction : instructions(kernel)) {
    if (isGroupCollective(instruction))
      barriers.push_back(cast<CallInst>(&instruction));
    if (mayDiffer(instruction))
      differing.insert(&instruction);
  }
  if (barriers.empty())
    return barriers;
  // Each work-item has a copy of its own.
  for (llvm::Argument &parameter : kernel.args())
    if (parameter.hasByValAttr())
      differing.insert(&parameter);

  const PostDominatorTree postDominators(kernel);
  DenseSet<BasicBlock *> apart;
  for (size_t index = 0; index < differing.size(); ++index) {
    Value *value = differing[index];
    differing.insert_range(value->users());
    if (!isa<BranchInst, SwitchInst>(value))
      continue;
    BasicBlock *fork = cast<Instruction>(value)->getParent();
    const BasicBlock *reunion = postDominators[fork]->getIDom()->getBlock();
    SetVector<BasicBlock *> reached(succ_begin(fork), succ_end(fork));
    for (size_t next = 0; next < reached.size(); ++next) {
      BasicBlock *block = reached[next];
      differing.insert_range(make_pointer_range(block->phis()));
      if (block == reunion)
        continue;
      apart.insert(block);
      reached.insert_range(successors(block));
    }
  }
  erase_if(barriers, [&](CallInst *barrier) { return !apart.contains(barrier->getParent()); });
  return barriers;
}

} // namespace lanewise::check
