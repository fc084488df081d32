#include "compiler/cpu/regions/regions.h"

#include "compiler/cpu/regions/kept_values.h"
#include "compiler/cpu/regions/recomputation.h"
#include "compiler/simd/analysis/chunk.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

DebugLoc firstLineOf(const Function &function) {
  DISubprogram *scope = function.getSubprogram();
  return scope ? DILocation::get(function.getContext(), scope->getLine(), 0, scope) : nullptr;
}

/// What all regions of a kernel share.
struct Cuts {
  const ItemFunction &item;
  ArrayRef<Barrier> barriers;
  const KeptValues &kept;
  /// The region that follows each barrier's block.
  DenseMap<const BasicBlock *, unsigned> regionAfter{0};
  /// Where barriers may diverge: an array of the region that each work-item waits for. Those that
  /// have returned, or wait elsewhere, sit a region out.
  std::optional<uint64_t> awaited;
};

class RegionCutter {
public:
  RegionCutter(const Cuts &cuts, unsigned number)
      : cuts_(cuts), original_(*cuts.item.function), number_(number),
        builder_(original_.getContext()) {}

  Region cut() {
    region_.extents = cuts_.item.geometry.extents;
    region_.function = Function::Create(original_.getFunctionType(), GlobalValue::InternalLinkage,
                                        "region" + Twine(number_), original_.getParent());
    region_.function->setAttributes(original_.getAttributes());
    for (const auto [from, to] : zip(original_.args(), region_.function->args()))
      copies_[&from] = &to;
    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "entry", region_.function));
    BasicBlock *start = &original_.getEntryBlock();
    region_.start = firstLineOf(original_);
    if (number_ > 0) {
      const Barrier &barrier = cuts_.barriers[number_ - 1];
      region_.step = barrier.step;
      region_.start = barrier.location;
      start = barrier.block->getSingleSuccessor();
      skipUnlessAwaited();
      for (const KeptValue &kept : cuts_.kept.atBarrier[number_ - 1])
        restored_[kept.value] = restore(kept);
    }
    BasicBlock *prologue = builder_.GetInsertBlock();
    copyBlocks(start);
    IRBuilder<>(prologue).CreateBr(cast<BasicBlock>(copies_[start]));
    for (BasicBlock *block : blocks_)
      emitExit(*block);
    connectRestoredValues(prologue);
    dropNeedlessStores();
    return region_;
  }

private:
  Value *input(unsigned index) const { return region_.function->getArg(index); }

  Value *ownElement(Type *type, uint64_t array) {
    return builder_.CreateInBoundsGEP(
        type, builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), input(kKeptValues), array),
        builder_.CreateZExt(input(kSlot), builder_.getInt64Ty()));
  }

  Type *storedType(Type *type) { return type->isIntegerTy(1) ? builder_.getInt8Ty() : type; }

  void skipUnlessAwaited() {
    if (!cuts_.awaited)
      return;
    Type *type = builder_.getInt32Ty();
    Value *awaited = builder_.CreateLoad(type, ownElement(type, *cuts_.awaited));
    auto *run = BasicBlock::Create(builder_.getContext(), "awaited", region_.function);
    auto *skip = BasicBlock::Create(builder_.getContext(), "elsewhere", region_.function);
    builder_.CreateCondBr(builder_.CreateICmpEQ(awaited, builder_.getInt32(number_)), run, skip);
    IRBuilder<>(skip).CreateRetVoid();
    builder_.SetInsertPoint(run);
  }

  Value *restore(const KeptValue &kept) {
    Type *type = kept.value->getType();
    if (!kept.isUniform) {
      Value *element = ownElement(storedType(type), kept.offset);
      Value *value = builder_.CreateTrunc(builder_.CreateLoad(storedType(type), element), type);
      inArray_[kept.offset] = value;
      ++region_.keptPerItem;
      return value;
    }
    Value *place =
        builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), input(kStateIn), kept.offset);
    Value *value = builder_.CreateTrunc(builder_.CreateLoad(storedType(type), place), type);
    if (kept.zeroBits == 0)
      return value;
    return builder_.CreateAnd(value,
                              APInt::getBitsSetFrom(type->getIntegerBitWidth(), kept.zeroBits));
  }

  void copyBlocks(BasicBlock *start) {
    blocks_.insert(start);
    for (size_t next = 0; next < blocks_.size(); ++next)
      if (!cuts_.regionAfter.contains(blocks_[next]))
        blocks_.insert_range(successors(blocks_[next]));
    for (BasicBlock *block : blocks_)
      copies_[block] = CloneBasicBlock(block, copies_, "", region_.function);
    for (const auto &[value, restored] : restored_)
      if (!blocks_.contains(value->getParent()))
        copies_[value] = restored;

    for (BasicBlock *block : blocks_) {
      auto *copy = cast<BasicBlock>(copies_[block]);
      for (PHINode &phi : copy->phis())
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !blocks_.contains(phi.getIncomingBlock(index)); }, false);
      for (Instruction &instruction : *copy) {
        instruction.dropDbgRecords();
        RemapInstruction(&instruction, copies_, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      }
    }
  }

  void emitExit(BasicBlock &block) {
    const unsigned next = cuts_.regionAfter.lookup(&block);
    if (next == 0 && !isa<ReturnInst>(block.getTerminator()))
      return;
    auto *copy = cast<BasicBlock>(copies_[&block]);
    copy->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(copy);
    if (!is_contained(region_.successors, next))
      region_.successors.push_back(next);
    if (cuts_.awaited)
      builder_.CreateStore(builder_.getInt32(next),
                           ownElement(builder_.getInt32Ty(), *cuts_.awaited));
    // Where some work-items return and others reach a barrier, the latter go on.
    if (next > 0 || !cuts_.awaited)
      emitStateStore(builder_, builder_.getInt64(next), offsetof(RegionReport, next));
    if (next > 0)
      for (const KeptValue &kept : cuts_.kept.atBarrier[next - 1])
        keep(kept);
    builder_.CreateRetVoid();
  }

  void keep(const KeptValue &kept) {
    Type *type = storedType(kept.value->getType());
    Value *value = builder_.CreateZExt(copies_[kept.value], type);
    if (kept.isUniform) {
      emitStateStore(builder_, value, kept.offset);
      return;
    }
    arrayStores_.emplace_back(builder_.CreateStore(value, ownElement(type, kept.offset)),
                              kept.offset);
  }

  /// In a loop, a value may both arrive through the barrier and be defined again.
  void connectRestoredValues(BasicBlock *prologue) {
    for (const auto &[value, restored] : restored_) {
      if (!blocks_.contains(value->getParent()))
        continue;
      auto *redefined = cast<Instruction>(copies_[value]);
      SSAUpdater updater;
      updater.Initialize(value->getType(), value->getName());
      updater.AddAvailableValue(prologue, restored);
      updater.AddAvailableValue(redefined->getParent(), redefined);
      for (Use *use : to_vector(make_pointer_range(redefined->uses())))
        if (blockOf(*use) != redefined->getParent())
          updater.RewriteUse(*use);
    }
  }

  void dropNeedlessStores() {
    for (const auto &[store, array] : arrayStores_) {
      Value *value = store->getValueOperand();
      if (auto *flag = dyn_cast<ZExtInst>(value); flag && flag->getSrcTy()->isIntegerTy(1))
        value = flag->getOperand(0);
      while (isa<PHINode>(value) && cast<PHINode>(value)->hasConstantValue())
        value = cast<PHINode>(value)->hasConstantValue();
      if (value == inArray_.lookup(array))
        store->eraseFromParent();
    }
  }

  const Cuts &cuts_;
  Function &original_;
  unsigned number_;
  IRBuilder<> builder_;
  Region region_{};
  ValueToValueMapTy copies_;
  SetVector<BasicBlock *> blocks_;
  MapVector<Instruction *, Value *> restored_;
  /// What each array holds when the region starts.
  DenseMap<uint64_t, Value *> inArray_;
  SmallVector<std::pair<StoreInst *, uint64_t>> arrayStores_;
};

} // namespace

void emitStateStore(IRBuilderBase &builder, Value *value, uint64_t offset) {
  Value *state = builder.GetInsertBlock()->getParent()->getArg(kStateOut);
  builder
      .CreateStore(value, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), state, offset))
      ->setMetadata(simd::kRepeatable, MDNode::get(builder.getContext(), {}));
}

Region regionOf(Function &function, const ItemFunction &item) {
  return {.function = &function,
          .successors = {0},
          .extents = item.geometry.extents,
          .start = firstLineOf(function)};
}

RegionGraph cutIntoRegions(ItemFunction &item, ArrayRef<Barrier> barriers) {
  if (barriers.empty())
    return {{regionOf(*item.function, item)}, sizeof(RegionReport)};

  const KeptValues kept = keepValuesAcross(barriers, item, sizeof(RegionReport));
  Cuts cuts{.item = item, .barriers = barriers, .kept = kept};
  for (const auto [index, barrier] : enumerate(barriers))
    cuts.regionAfter[barrier.block] = index + 1;
  if (kept.barriersMayDiverge)
    cuts.awaited = item.scratch.reserve(sizeof(uint32_t) * item.geometry.slotCount());

  RegionGraph graph{.stateBytes = kept.stateBytes, .nextMayStayUnset = kept.barriersMayDiverge};
  for (unsigned number = 0; number <= barriers.size(); ++number)
    graph.regions.push_back(RegionCutter(cuts, number).cut());
  return graph;
}

} // namespace lanewise::cpu
