#include "compiler/cpu/regions/kept_values.h"

#include "compiler/cpu/item/group_shapes.h"
#include "compiler/cpu/regions/recomputation.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// For each value that is live across any barrier, across which.
using Liveness = MapVector<Instruction *, BitVector>;

Liveness findLiveValues(Function &function, ArrayRef<Barrier> barriers) {
  DenseMap<const BasicBlock *, unsigned> barrierIn;
  for (const auto [index, barrier] : enumerate(barriers))
    barrierIn[barrier.block] = index;

  Liveness liveness;
  for (Instruction &value : instructions(function)) {
    SmallVector<const BasicBlock *> pending;
    for (const Use &use : value.uses())
      pending.push_back(blockOf(use));
    SmallPtrSet<const BasicBlock *, 16> seen{value.getParent()};
    while (!pending.empty()) {
      const BasicBlock *block = pending.pop_back_val();
      if (!seen.insert(block).second)
        continue;
      append_range(pending, predecessors(block));
      if (const auto barrier = barrierIn.find(block); barrier != barrierIn.end())
        liveness.try_emplace(&value, barriers.size()).first->second.set(barrier->second);
    }
  }
  return liveness;
}

/// Lets values share storage if no barrier keeps both. A region loads what it needs before it
/// stores anything, so one may take over the place of another.
class Storage {
public:
  explicit Storage(function_ref<uint64_t(Type *)> reserve) : reserve_(reserve) {}

  uint64_t place(const Instruction &value, const BitVector &barriers) {
    const auto isFree = [&](const Place &place) {
      return place.type == value.getType() && !place.barriers.anyCommon(barriers);
    };
    // A phi that shares its place with an incoming value costs no copy.
    auto place = find_if(places_, [&](const Place &candidate) {
      return isFree(candidate) && any_of(candidate.values, [&](const Instruction *other) {
               return is_contained(value.operands(), other) ||
                      is_contained(other->operands(), &value);
             });
    });
    if (place == places_.end())
      place = find_if(places_, isFree);
    if (place == places_.end())
      place = places_.insert(place, {.type = value.getType(), .offset = reserve_(value.getType())});
    place->barriers |= barriers;
    place->values.push_back(&value);
    return place->offset;
  }

private:
  struct Place {
    Type *type;
    uint64_t offset;
    BitVector barriers;
    SmallVector<const Instruction *, 2> values;
  };

  function_ref<uint64_t(Type *)> reserve_;
  std::vector<Place> places_;
};

} // namespace

KeptValues keepValuesAcross(ArrayRef<Barrier> barriers, ItemFunction &item,
                            uint64_t reservedStateBytes) {
  KeptValues kept{.stateBytes = reservedStateBytes};
  if (barriers.empty())
    return kept;
  Function &function = *item.function;
  splitCounters(function, barriers, analyseGroup(item));
  const simd::ShapeAnalysis shapes = analyseGroup(item);
  kept.barriersMayDiverge = any_of(barriers, [&](const Barrier &barrier) {
    return shapes.flow().nodeOf(barrier.block).firstOwed.has_value();
  });
  recomputeAtUses(to_vector(findLiveValues(function, barriers).keys()), shapes);

  const DataLayout &layout = function.getDataLayout();
  const auto reserveInState = [&](Type *type) {
    const uint64_t offset = alignTo(kept.stateBytes, layout.getABITypeAlign(type));
    kept.stateBytes = offset + layout.getTypeAllocSize(type);
    return offset;
  };
  const auto reserveArray = [&](Type *type) {
    return item.scratch.reserve(layout.getTypeAllocSize(type) * item.geometry.slotCount(),
                                layout.getABITypeAlign(type).value());
  };
  Storage state(reserveInState);
  Storage arrays(reserveArray);
  kept.atBarrier.resize(barriers.size());
  for (const auto &[value, liveAt] : findLiveValues(function, barriers)) {
    const simd::Shape &shape = shapes.shapeOf(value);
    KeptValue entry{value, shape.isUniform()};
    entry.offset = (entry.isUniform ? state : arrays).place(*value, liveAt);
    if (entry.isUniform && value->getType()->isIntegerTy())
      entry.zeroBits = shape.base.countMinTrailingZeros();
    for (const unsigned barrier : liveAt.set_bits())
      kept.atBarrier[barrier].push_back(entry);
  }
  return kept;
}

} // namespace lanewise::cpu
