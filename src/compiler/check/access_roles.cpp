#include "compiler/check/access_roles.h"

#include "abi/check.h"
#include "compiler/kernel/address_spaces.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::check {
namespace {

/// An object, and the offset into it if that is constant.
std::pair<const Value *, std::optional<int64_t>> placeOf(const Instruction &access) {
  const Value *pointer = MemoryLocation::get(&access).Ptr;
  const Value *object = getUnderlyingObjectAggressive(pointer);
  int64_t offset = 0;
  if (GetPointerBaseWithConstantOffset(pointer, offset, access.getDataLayout()) != object)
    return {object, std::nullopt};
  return {object, offset};
}

bool isUpdate(const Instruction &access, std::initializer_list<AtomicRMWInst::BinOp> operations) {
  const auto *update = dyn_cast<AtomicRMWInst>(&access);
  return update && is_contained(operations, update->getOperation());
}

bool exchanges(const Instruction &access) {
  return isa<AtomicCmpXchgInst>(access) || isUpdate(access, {AtomicRMWInst::Xchg});
}

bool keepsExtreme(const Instruction &access) {
  using enum AtomicRMWInst::BinOp;
  return isUpdate(access, {Min, Max, UMin, UMax, FMin, FMax});
}

/// The instructions that take the value, or anything computed from it without memory.
SetVector<const Instruction *> dependentsOf(const Instruction &value) {
  SetVector<const Instruction *> reached;
  reached.insert(&value);
  for (size_t index = 0; index < reached.size(); ++index)
    if (index == 0 || !isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(reached[index]))
      for (const User *user : reached[index]->users())
        reached.insert(cast<Instruction>(user));
  return reached;
}

bool decidesBranch(const Instruction &value) {
  return any_of(dependentsOf(value), [](const Instruction *user) { return user->isTerminator(); });
}

/// Whether the instruction may lead to an access. A result that is only written out does not.
bool steers(const Instruction *user) {
  if (const auto *store = dyn_cast<StoreInst>(user))
    return addressSpaceOf(*store->getModule(), store->getPointerAddressSpace()) !=
           AddressSpace::Global;
  return isa<GetElementPtrInst, IntToPtrInst, SelectInst>(user);
}

bool acquires(const Instruction &atomic) {
  // A counter that hands out places orders nothing.
  const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  const bool isCounter = update && !exchanges(atomic) && !onlyObserves(atomic) &&
                         !isAcquireOrStronger(update->getOrdering());
  return decidesBranch(atomic) || (!isCounter && any_of(dependentsOf(atomic), steers));
}

class RoleFinder {
public:
  explicit RoleFinder(Function &kernel)
      : dominators(kernel), postDominators(kernel), loops(dominators) {
    for (const Instruction &instruction : instructions(kernel)) {
      if (instruction.isAtomic() && !isa<FenceInst>(instruction))
        addAtomic(instruction);
      else if (isWaitedOn(instruction))
        roles[&instruction] |= AccessRole::kAtomic | AccessRole::kAcquires;
    }
    for (const Instruction &instruction : instructions(kernel))
      if (opensLock(instruction))
        roles[&instruction] |= AccessRole::kAtomic | AccessRole::kReleases;
    if (none_of(roles, [](const auto &entry) { return entry.second & AccessRole::kAcquires; }))
      for (auto &entry : roles)
        entry.second &= ~AccessRole::kReleases;
  }

  DenseMap<const Instruction *, uint32_t> roles;

private:
  void addAtomic(const Instruction &atomic) {
    const bool writes = !isa<LoadInst>(atomic) && !onlyObserves(atomic);
    roles[&atomic] = AccessRole::kAtomic | (writes ? AccessRole::kReleases : 0) |
                     (acquires(atomic) ? AccessRole::kAcquires : 0);
    if (exchanges(atomic) || keepsExtreme(atomic))
      addVerifiedLoads(atomic);
    if (exchanges(atomic) && decidesBranch(atomic))
      locks.push_back(&atomic);
  }

  /// Loads from the same place that give a compare-and-exchange its guess, or that only decide
  /// whether the atomic is worth trying.
  void addVerifiedLoads(const Instruction &atomic) {
    SetVector<const Value *> inputs;
    if (isa<AtomicCmpXchgInst>(atomic))
      inputs.insert_range(drop_begin(atomic.operand_values()));
    for (const DomTreeNode *node = dominators[atomic.getParent()]; node; node = node->getIDom())
      if (!postDominators.dominates(atomic.getParent(), node->getBlock()))
        inputs.insert(node->getBlock()->getTerminator());
    for (size_t index = 0; index < inputs.size(); ++index) {
      const auto *input = dyn_cast<Instruction>(inputs[index]);
      if (input && !isa<LoadInst>(input))
        inputs.insert_range(input->operand_values());
      else if (input && placeOf(*input) == placeOf(atomic))
        roles[input] |= AccessRole::kAtomic;
    }
  }

  bool isWaitedOn(const Instruction &access) const {
    const Loop *loop = loops.getLoopFor(access.getParent());
    return loop && isa<LoadInst>(access) && access.isVolatile() &&
           any_of(dependentsOf(access), [&](const Instruction *user) {
             return user->isTerminator() && loop->contains(user) &&
                    loop->isLoopExiting(user->getParent());
           });
  }

  bool opensLock(const Instruction &access) const {
    return isa<StoreInst>(access) && isa<Constant>(access.getOperand(0)) &&
           any_of(locks, [&](const Instruction *lock) {
             return placeOf(*lock) == placeOf(access) && dominators.dominates(lock, &access);
           });
  }

  DominatorTree dominators;
  PostDominatorTree postDominators;
  LoopInfo loops;
  SmallVector<const Instruction *> locks;
};

} // namespace

DenseMap<const Instruction *, uint32_t> findAccessRoles(Function &kernel) {
  return RoleFinder(kernel).roles;
}

bool onlyObserves(const Instruction &access) {
  using enum AtomicRMWInst::BinOp;
  const auto *amount =
      isUpdate(access, {Add, Sub, Or, Xor}) ? dyn_cast<Constant>(access.getOperand(1)) : nullptr;
  return amount && amount->isNullValue();
}

} // namespace lanewise::check
