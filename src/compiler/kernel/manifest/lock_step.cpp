#include "compiler/kernel/manifest/lock_step.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/collectives.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned kDeepestComparison = 8;

/// Null unless this is a volatile access that may be to local memory.
const Value *volatileLocalAddress(const Instruction &access) {
  const Value *address = access.isVolatile() ? getLoadStorePointerOperand(&access) : nullptr;
  if (!address)
    return nullptr;
  const AddressSpace space = addressSpaceOf(
      *access.getModule(), getUnderlyingObject(address)->getType()->getPointerAddressSpace());
  return space == AddressSpace::Local || space == AddressSpace::Generic ? address : nullptr;
}

/// Nothing has merged equal expressions yet.
bool areEqual(const Value *left, const Value *right, unsigned depth = kDeepestComparison) {
  const auto *a = dyn_cast<Instruction>(left);
  const auto *b = dyn_cast<Instruction>(right);
  if (left == right || !a || !b || depth == 0)
    return left == right;
  return a->isSameOperationAs(b) && !isa<PHINode, AllocaInst>(a) && !a->mayReadOrWriteMemory() &&
         all_of(zip(a->operand_values(), b->operand_values()), [&](const auto &pair) {
           return areEqual(std::get<0>(pair), std::get<1>(pair), depth - 1);
         });
}

/// Follows every path from the store, into calls and out to all callers.
bool isReadByAnother(const Instruction &store, const Value &written, const Reach &reach) {
  SetVector<const Instruction *> reached;
  reached.insert(store.getNextNode());
  for (size_t index = 0; index < reached.size(); ++index) {
    const Instruction &next = *reached[index];
    const auto *call = dyn_cast<CallInst>(&next);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (const Value *read = isa<LoadInst>(next) ? volatileLocalAddress(next) : nullptr;
        read && !areEqual(read, &written))
      return true;
    if (const std::optional<Collective> collective = asCollective(next);
        collective && (collective->kind == CollectiveKind::Barrier ||
                       collective->scope == CollectiveScope::WorkGroup))
      continue;
    if (callee && !callee->isDeclaration()) {
      reached.insert(&callee->front().front());
    } else if (isa<ReturnInst>(next)) {
      for (const User *user : next.getFunction()->users())
        if (const auto *caller = dyn_cast<CallInst>(user);
            caller && reach.functions.contains(caller->getFunction()))
          reached.insert(caller->getNextNode());
    } else if (next.isTerminator()) {
      for (const BasicBlock *successor : successors(&next))
        reached.insert(&successor->front());
    } else {
      reached.insert(next.getNextNode());
    }
  }
  return false;
}

} // namespace

bool expectsLockStep(const Reach &reach) {
  for (const Function *function : reach.functions)
    for (const Instruction &access : instructions(function))
      if (const Value *written = isa<StoreInst>(access) ? volatileLocalAddress(access) : nullptr;
          written && isReadByAnother(access, *written, reach))
        return true;
  return false;
}

} // namespace lanewise
