#include "compiler/cpu/item/decisive_arguments.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Adds everything that the values are computed from, short of memory.
void addOperands(SetVector<const Value *> &values) {
  for (size_t next = 0; next < values.size(); ++next)
    if (isa<Instruction>(values[next]) && !isa<LoadInst>(values[next]) &&
        values[next]->getType()->isIntOrPtrTy())
      values.insert_range(cast<Instruction>(values[next])->operand_values());
}

bool mayBeTable(const Value &parameter, const Argument &argument) {
  return argument.kind == ArgumentKind::Pointer && !argument.isWritten &&
         any_of(parameter.users(), [](const User *user) {
           const auto *element = dyn_cast<GetElementPtrInst>(user);
           return element && !element->hasAllConstantIndices();
         });
}

} // namespace

std::vector<uint32_t> findDecisiveArguments(const ItemFunction &item,
                                            const KernelManifest &manifest) {
  const DominatorTree dominators(*item.function);
  const LoopInfo loops(dominators);
  SetVector<const Value *> addressing;
  SetVector<const Value *> decisive;
  for (const Instruction &instruction : instructions(item.function)) {
    const Loop *loop = loops.getLoopFor(instruction.getParent());
    if (const Value *address = getLoadStorePointerOperand(&instruction))
      addressing.insert(address);
    else if (instruction.isIntDivRem())
      decisive.insert(instruction.getOperand(1));
    else if (instruction.isTerminator() && loop && loop->isLoopExiting(instruction.getParent()))
      decisive.insert(instruction.getOperand(0));
  }
  addOperands(addressing);
  for (const Value *value : addressing)
    if (const auto *step = dyn_cast<BinaryOperator>(value);
        step && step->getOpcode() != Instruction::Add && step->getOpcode() != Instruction::Sub &&
        !isa<Constant>(step->getOperand(1)))
      decisive.insert(step);
  addOperands(decisive);

  std::vector<uint32_t> arguments;
  for (const auto [input, parameter] : zip(item.inputs, item.function->args()))
    if (input.kind == Input::Kind::Argument &&
        (parameter.getType()->isIntegerTy()
             ? decisive.contains(&parameter)
             : mayBeTable(parameter, manifest.arguments[input.index])))
      arguments.push_back(input.index);
  return arguments;
}

} // namespace lanewise::cpu
