#include "compiler/cpu/prepare/wrapping.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace lanewise::cpu {

void wrapSignedOverflow(Function &function) {
  const LoopInfo loops((DominatorTree(function)));
  SetVector<const Value *> steering;
  for (const Instruction &instruction : instructions(function)) {
    const Loop *loop = loops.getLoopFor(instruction.getParent());
    if (isa<GetElementPtrInst>(instruction) ||
        (instruction.isTerminator() && loop && loop->isLoopExiting(instruction.getParent())))
      steering.insert(&instruction);
  }
  for (size_t next = 0; next < steering.size(); ++next)
    if (const auto *step = dyn_cast<Instruction>(steering[next]);
        step && !step->getType()->isFPOrFPVectorTy())
      steering.insert_range(step->operand_values());

  for (Instruction &instruction : instructions(function))
    if (isa<OverflowingBinaryOperator>(instruction) && !steering.contains(&instruction))
      instruction.setHasNoSignedWrap(false);
}

} // namespace lanewise::cpu
