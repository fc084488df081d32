#include "compiler/simd/emit/lane_algebra.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

unsigned laneCount(const Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

} // namespace

Value *reduceLanes(IRBuilderBase &builder, Value *vector, Combine combine) {
  for (unsigned half = laneCount(vector) / 2; half > 0; half /= 2) {
    Value *lower = builder.CreateShuffleVector(vector, createSequentialMask(0, half, 0));
    vector =
        combine(lower, builder.CreateShuffleVector(vector, createSequentialMask(half, half, 0)));
  }
  return builder.CreateExtractElement(vector, uint64_t{0});
}

Value *shiftLanes(IRBuilderBase &builder, Value *vector, unsigned distance, Value *fill) {
  const unsigned lanes = laneCount(vector);
  return builder.CreateShuffleVector(fill, vector,
                                     createSequentialMask(lanes - distance, lanes, 0));
}

Value *scanLanes(IRBuilderBase &builder, Value *vector, Value *identity, Combine combine) {
  for (unsigned distance = 1; distance < laneCount(vector); distance *= 2)
    vector = combine(shiftLanes(builder, vector, distance, identity), vector);
  return vector;
}

} // namespace lanewise::simd
