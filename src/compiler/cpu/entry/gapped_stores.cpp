#include "compiler/cpu/entry/gapped_stores.h"

#include "compiler/support/tally.h"

#include <llvm/ADT/bit.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kGappedStores("gapped-stores");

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

} // namespace lanewise::cpu
