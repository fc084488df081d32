#include "compiler/cpu/entry/gapped_stores.h"

#include "compiler/cpu/item/launch_values.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/bit.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kGappedStores("gapped-stores");
const Tally kBlendedStores("blended-stores", "+sse4a,-avx512f");

void storeRuns(Instruction &store, Value *values, Value *address, APInt lanes) {
  kGappedStores.add();
  IRBuilder<> builder(&store);
  while (!lanes.isZero()) {
    const unsigned first = lanes.countr_zero();
    const unsigned length = bit_floor(lanes.lshr(first).countr_one());
    Value *run = length == 1
                     ? builder.CreateExtractElement(values, first)
                     : builder.CreateShuffleVector(values, createSequentialMask(first, length, 0));
    Value *start = builder.CreateConstGEP1_64(values->getType()->getScalarType(), address, first);
    builder.CreateAlignedStore(run, start, Align(1))->setAAMetadata(store.getAAMetadata());
    lanes.clearBits(first, first + length);
  }
  store.eraseFromParent();
}

void storeWholeWhenFull(Instruction &store) {
  IRBuilder<> builder(&store);
  Instruction *whole = nullptr;
  Instruction *partial = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateFreeze(builder.CreateAndReduce(store.getOperand(2))),
                                &store, &whole, &partial);
  builder.SetInsertPoint(whole);
  builder.CreateAlignedStore(store.getOperand(0), store.getOperand(1), Align(1))
      ->setAAMetadata(store.getAAMetadata());
  store.moveBefore(partial->getIterator());
}

/// Local memory is always there. Private memory may also be on the stack.
bool isInScratch(const Value *address) {
  if (address->getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Local))
    return true;
  const auto *root = dyn_cast<llvm::Argument>(getUnderlyingObject(address, 0));
  return root && isScratch(*root);
}

/// With a lane on, the vector lies within the scratch memory and its margins. It may reach into
/// another array, so it has no alias scopes. Volatile, or LLVM makes a masked store of it again.
void blendIntoMemory(Instruction &store) {
  kBlendedStores.add();
  IRBuilder<> builder(&store);
  Value *values = store.getOperand(0);
  Value *address = store.getOperand(1);
  Value *mask = builder.CreateFreeze(store.getOperand(2));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateOrReduce(mask), &store, false));
  Value *old = builder.CreateAlignedLoad(values->getType(), address, Align(1), true);
  builder.CreateAlignedStore(builder.CreateSelect(mask, values, old), address, Align(1), true);
  store.eraseFromParent();
}

} // namespace

void splitGappedStores(Function &function, unsigned mostLanes) {
  for (Instruction &store : make_early_inc_range(instructions(function))) {
    Value *values = nullptr;
    Value *address = nullptr;
    Constant *mask = nullptr;
    if (match(&store, m_MaskedStore(m_Value(values), m_Value(address), m_ImmConstant(mask))) &&
        !mask->containsUndefOrPoisonElement())
      if (const APInt lanes = possiblyDemandedEltsInMask(mask); lanes.popcount() <= mostLanes)
        storeRuns(store, values, address, lanes);
  }
}

void storeWholeVectors(Function &function) {
  SmallVector<Instruction *> stores;
  for (Instruction &store : instructions(function))
    if (match(&store, m_MaskedStore(m_Value(), m_Value(), m_Unless(m_Constant()))))
      stores.push_back(&store);
  for (Instruction *store : stores)
    if (isInScratch(store->getOperand(1)))
      blendIntoMemory(*store);
    else
      storeWholeWhenFull(*store);
}

} // namespace lanewise::cpu
