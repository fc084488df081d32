#include "compiler/cpu/regions/private_memory.h"

#include "compiler/cpu/item/lane_callees.h"
#include "compiler/simd/analysis/chunk.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kPrivateArrays("private-arrays");
const Tally kPassedArrays("passed-arrays");

/// Arrays between which some pointer or parameter chooses, with everything that points into them.
struct Family {
  SmallVector<AllocaInst *, 1> arrays;
  SmallVector<Instruction *> accesses;
  /// Of calls of functions on lanes.
  SmallVector<Use *> arguments;
  /// Some pointer goes where it cannot be followed, or comes from there.
  bool escapes = false;
};

Family findFamily(AllocaInst &first) {
  Family family;
  SetVector<Value *> pointers;
  pointers.insert(&first);
  for (size_t next = 0; next < pointers.size(); ++next) {
    Value *pointer = pointers[next];
    if (auto *array = dyn_cast<AllocaInst>(pointer)) {
      family.arrays.push_back(array);
    } else if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(pointer)) {
      for (Value *source : cast<Instruction>(pointer)->operands())
        if (source->getType()->isPointerTy() && !isa<UndefValue>(source))
          pointers.insert(source);
    } else if (auto *parameter = dyn_cast<llvm::Argument>(pointer);
               parameter && isLaneCallee(parameter->getParent())) {
      for (User *call : parameter->getParent()->users())
        pointers.insert(call->getOperand(parameter->getArgNo()));
    } else {
      family.escapes = true;
      continue;
    }

    for (Use &use : pointer->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (auto *call = dyn_cast<CallInst>(user); call && isLaneCallee(call->getCalledFunction())) {
        family.arguments.push_back(&use);
        pointers.insert(call->getCalledFunction()->getArg(use.getOperandNo()));
        continue;
      }
      if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1))
        family.accesses.push_back(user);
      else if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
        pointers.insert(user);
      else
        family.escapes = true;
    }
  }
  return family;
}

class BarrierReach {
public:
  explicit BarrierReach(ArrayRef<Barrier> barriers) : barriers_(barriers) {}

  /// Whether a path leads from one access through a barrier to another.
  bool separates(const Family &family) const {
    if (barriers_.empty() || family.escapes)
      return !barriers_.empty();
    SmallVector<Instruction *> accesses = family.accesses;
    for (const Use *argument : family.arguments)
      accesses.push_back(cast<Instruction>(argument->getUser()));
    df_iterator_default_set<BasicBlock *> afterAccess;
    for (Instruction *access : accesses)
      visit(access->getParent(), afterAccess);
    df_iterator_default_set<BasicBlock *> afterBarrier;
    for (const Barrier &barrier : barriers_)
      if (afterAccess.contains(barrier.block))
        visit(barrier.block, afterBarrier);
    return any_of(accesses,
                  [&](Instruction *access) { return afterBarrier.contains(access->getParent()); });
  }

private:
  static void visit(BasicBlock *start, df_iterator_default_set<BasicBlock *> &seen) {
    for ([[maybe_unused]] BasicBlock *block : depth_first_ext(start, seen)) {
    }
  }

  ArrayRef<Barrier> barriers_;
};

/// The size of the pieces in which copies may interleave, if every access lies within one piece.
std::optional<uint64_t> granuleOf(const Family &family) {
  if (family.escapes)
    return std::nullopt;
  uint64_t granule = 1;
  for (const Instruction *access : family.accesses) {
    const uint64_t bytes = access->getDataLayout().getTypeStoreSize(getLoadStoreType(access));
    if (getLoadStoreAlignment(access) < bytes)
      return std::nullopt;
    granule = std::max(granule, PowerOf2Ceil(bytes));
  }
  return granule;
}

class Placement {
public:
  Placement(ItemFunction &item, const Family &family, bool outlivesBarrier)
      : item_(item), family_(family), outlivesBarrier_(outlivesBarrier),
        builder_(item.function->getContext()) {
    for (const AllocaInst *array : family.arrays) {
      alignment_ = std::max(alignment_, array->getAlign());
      offsets_.push_back(alignTo(bytes_, array->getAlign()));
      bytes_ = offsets_.back() +
               array->getAllocationSize(array->getDataLayout()).value_or(TypeSize::getZero());
    }
  }

  void place() {
    const std::optional<uint64_t> granule =
        item_.geometry.lanes > 1 ? granuleOf(family_) : std::nullopt;
    bytes_ = alignTo(bytes_, std::max(granule.value_or(1), alignment_.value()));
    const uint64_t copies = outlivesBarrier_ ? item_.geometry.slotCount() : kMostChunkItems;
    start_ = item_.scratch.reserve(bytes_ * copies, alignment_.value());
    if (granule)
      interleave(*granule);
    else
      layEndToEnd();
  }

private:
  Value *input(FixedInput name) const {
    return privateInput(*builder_.GetInsertBlock()->getParent(), name);
  }

  Value *slot() {
    return builder_.CreateZExt(input(outlivesBarrier_ ? kSlot : kChunkSlot), builder_.getInt64Ty());
  }

  Value *times(Value *value, uint64_t factor) {
    return builder_.CreateNUWMul(value, builder_.getInt64(factor));
  }

  Value *offsetBy(Value *pointer, Value *bytes) {
    return builder_.CreateInBoundsGEP(builder_.getInt8Ty(), pointer, bytes);
  }

  Value *memory() { return offsetBy(input(kPrivateMemory), builder_.getInt64(start_)); }

  void layEndToEnd() {
    for (const auto [array, offset] : zip(family_.arrays, offsets_)) {
      builder_.SetInsertPoint(array);
      array->replaceAllUsesWith(
          offsetBy(offsetBy(memory(), builder_.getInt64(offset)), times(slot(), bytes_)));
      array->eraseFromParent();
    }
  }

  // Pointers become offsets within one copy, which each access spreads out.
  void interleave(uint64_t granule) {
    const unsigned lanes = item_.geometry.lanes;
    for (Instruction *access : family_.accesses) {
      builder_.SetInsertPoint(access);
      Use &pointer = access->getOperandUse(access->getNumOperands() - 1);
      Value *offset = offsetOf(pointer);
      Value *address =
          offsetBy(memory(), times(builder_.CreateAnd(slot(), -uint64_t{lanes}), bytes_));
      if (getLoadStoreAlignment(access) < granule) {
        address = offsetBy(address, builder_.CreateAnd(offset, granule - 1));
        offset = builder_.CreateAnd(offset, -granule);
      }
      address = offsetBy(address, times(offset, lanes));
      pointer.set(offsetBy(address, times(builder_.CreateAnd(slot(), lanes - 1), granule)));
      setLoadStoreAlignment(access, std::min(getLoadStoreAlignment(access), Align(granule)));
      if (!outlivesBarrier_ && isa<StoreInst>(access))
        access->setMetadata(simd::kRepeatable, MDNode::get(builder_.getContext(), {}));
    }
    kPassedArrays.add(!family_.arguments.empty());
    for (Use *argument : family_.arguments) {
      builder_.SetInsertPoint(cast<Instruction>(argument->getUser()));
      argument->set(builder_.CreateIntToPtr(offsetOf(*argument), argument->get()->getType()));
    }
    for (AllocaInst *array : family_.arrays) {
      array->replaceAllUsesWith(PoisonValue::get(array->getType()));
      array->eraseFromParent();
    }
  }

  Value *offsetOf(Value *pointer) {
    if (isa<UndefValue>(pointer))
      return builder_.getInt64(0);
    if (const auto *array = find(family_.arrays, pointer); array != family_.arrays.end())
      return builder_.getInt64(offsets_[array - family_.arrays.begin()]);
    if (Value *known = pointerOffsets_.lookup(pointer))
      return known;
    if (auto *parameter = dyn_cast<llvm::Argument>(pointer)) {
      IRBuilder<> builder(&parameter->getParent()->getEntryBlock().front());
      return pointerOffsets_[pointer] = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    }

    auto *instruction = cast<Instruction>(pointer);
    IRBuilder<> builder(instruction);
    Value *offset = nullptr;
    if (auto *phi = dyn_cast<PHINode>(pointer)) {
      PHINode *merged = builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
      pointerOffsets_[pointer] = offset = merged;
      for (const Use &incoming : phi->incoming_values())
        merged->addIncoming(offsetOf(incoming), phi->getIncomingBlock(incoming));
    } else if (auto *choice = dyn_cast<SelectInst>(pointer)) {
      Value *ifTrue = offsetOf(choice->getTrueValue());
      offset =
          builder.CreateSelect(choice->getCondition(), ifTrue, offsetOf(choice->getFalseValue()));
    } else {
      offset = offsetOf(instruction->getOperand(0));
      if (isa<GetElementPtrInst>(pointer))
        offset = builder.CreateAdd(
            offset, emitGEPOffset(&builder, instruction->getDataLayout(), instruction));
    }
    return pointerOffsets_[pointer] = offset;
  }

  ItemFunction &item_;
  const Family &family_;
  bool outlivesBarrier_;
  IRBuilder<> builder_;
  SmallVector<uint64_t, 1> offsets_;
  uint64_t bytes_ = 0;
  Align alignment_;
  uint64_t start_ = 0;
  DenseMap<Value *, Value *> pointerOffsets_;
};

} // namespace

void ignorePrivateVolatile(Function &function) {
  for (Instruction &access : instructions(function)) {
    const Value *pointer = getLoadStorePointerOperand(&access);
    if (!pointer || !isa<AllocaInst>(getUnderlyingObject(pointer)))
      continue;
    if (auto *load = dyn_cast<LoadInst>(&access))
      load->setVolatile(false);
    else
      cast<StoreInst>(access).setVolatile(false);
  }
}

void placePrivateMemory(ItemFunction &item, ArrayRef<Function *> callees,
                        ArrayRef<Barrier> barriers) {
  if (item.geometry.lanes == 1 && barriers.empty())
    return;
  SmallVector<WeakVH> arrays;
  for (Function *function : concat<Function *const>(ArrayRef(item.function), callees))
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      if (instruction.isLifetimeStartOrEnd())
        instruction.eraseFromParent();
      else if (isa<AllocaInst>(instruction))
        arrays.emplace_back(&instruction);
    }
  const BarrierReach reach(barriers);
  for (Value *array : arrays) {
    if (!array)
      continue;
    const Family family = findFamily(*cast<AllocaInst>(array));
    kPrivateArrays.add();
    Placement(item, family, reach.separates(family)).place();
  }
}

} // namespace lanewise::cpu
