#include "compiler/cpu/item/work_source.h"

#include "compiler/library/machine_operations.h"
#include "compiler/simd/analysis/linearisation.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// A branch around no more than this cannot turn a few microseconds into a millisecond.
constexpr size_t kLightInstructions = 64;

/// Whether the time of a call shows nowhere in its caller.
bool hidesWork(const Instruction &instruction) {
  if (const auto *copy = dyn_cast<MemIntrinsic>(&instruction))
    return !isa<Constant>(copy->getLength());
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || simd::isRarelyEntered(*call->getParent()))
    return false;
  const Function *callee = call->getCalledFunction();
  return !callee || (!callee->isDeclaration() && !isMachineOperation(*callee));
}

class WorkSlice {
public:
  explicit WorkSlice(Function &function)
      : dominators_(function), postDominators_(function), loops_(dominators_) {
    for (BasicBlock &block : function)
      if (block.getTerminator()->getNumSuccessors() > 1 && isWeighty(block))
        values_.insert(block.getTerminator());
    for (size_t next = 0; next < values_.size(); ++next)
      if (const auto *step = dyn_cast<Instruction>(values_[next]))
        addInputsOf(*step);
  }

  const SetVector<const Value *> &values() const { return values_; }

private:
  /// Whether a loop or much code lies between the block's branch and where its ways meet again.
  bool isWeighty(const BasicBlock &block) const {
    const BasicBlock *join = postDominators_.getNode(&block)->getIDom()->getBlock();
    SmallSetVector<const BasicBlock *, 8> between(succ_begin(&block), succ_end(&block));
    size_t size = 0;
    for (size_t next = 0; next < between.size(); ++next) {
      const BasicBlock *inner = between[next];
      if (inner == join)
        continue;
      size += inner->size();
      if (loops_.isLoopHeader(inner) || inner == &block || size > kLightInstructions)
        return true;
      between.insert_range(successors(inner));
    }
    return false;
  }

  void addInputsOf(const Instruction &step) {
    values_.insert_range(step.operand_values());
    const BasicBlock *block = step.getParent();
    if (!isa<PHINode>(step) || (loops_.isLoopHeader(block) && step.getNumOperands() == 2))
      return;
    // A phi also depends on the branches that choose between its values.
    const BasicBlock *fork = dominators_.getNode(block)->getIDom()->getBlock();
    SmallSetVector<const BasicBlock *, 8> before(pred_begin(block), pred_end(block));
    for (size_t next = 0; next < before.size(); ++next) {
      if (before[next]->getTerminator()->getNumSuccessors() > 1)
        values_.insert(before[next]->getTerminator());
      if (before[next] != fork)
        before.insert_range(predecessors(before[next]));
    }
  }

  DominatorTree dominators_;
  PostDominatorTree postDominators_;
  LoopInfo loops_;
  SetVector<const Value *> values_;
};

/// A struct that is passed by value is part of the launch, and a constant never changes.
bool readsChangingMemory(const Value &value, const ItemFunction &item) {
  const auto *step = dyn_cast<Instruction>(&value);
  if (!step || !step->mayReadFromMemory())
    return false;
  const Value *object = isa<LoadInst>(step) ? getUnderlyingObject(step->getOperand(0)) : step;
  if (const auto *variable = dyn_cast<GlobalVariable>(object))
    return !variable->isConstant();
  const auto *parameter = dyn_cast<llvm::Argument>(object);
  return !parameter || item.inputs[parameter->getArgNo()].kind != Input::Kind::Argument ||
         parameter->getType()->getPointerAddressSpace() !=
             static_cast<unsigned>(AddressSpace::Private);
}

} // namespace

void findWorkSource(const ItemFunction &item, VariantInfo &info) {
  info.workSource = WorkSource::Memory;
  // A launch of so much code is never brief, and the slice would take long to find.
  constexpr unsigned kMostInstructions = 10'000;
  if (item.function->getInstructionCount() > kMostInstructions ||
      any_of(instructions(item.function), hidesWork))
    return;
  const WorkSlice slice(*item.function);
  if (any_of(slice.values(), [&](const Value *step) { return readsChangingMemory(*step, item); }))
    return;
  info.workSource = slice.values().empty() ? WorkSource::ItemCount : WorkSource::Launch;
  for (const auto [input, parameter] : zip(item.inputs, item.function->args()))
    if (input.kind == Input::Kind::Argument && slice.values().contains(&parameter))
      info.workArguments.push_back(input.index);
}

} // namespace lanewise::cpu
