#include "compiler/nvptx/ptx_wave.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Lanes may run apart, so each operation names the lanes that it waits for.
Value *allLanes(IRBuilderBase &builder, WavePosition position) {
  return builder.CreateLShr(
      builder.getInt32(UINT32_MAX),
      builder.CreateSub(builder.getInt32(PtxWave::kWidth), position.laneCount));
}

Value *readLane(IRBuilderBase &builder, Value *members, Value *word, Value *source) {
  Value *lastLane = builder.getInt32(PtxWave::kWidth - 1);
  return builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                 {members, word, source, lastLane});
}

} // namespace

void PtxWave::emitBarrier(IRBuilderBase &builder, WavePosition position,
                          CollectiveScope scope) const {
  if (scope == CollectiveScope::WorkGroup)
    builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  else
    builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {allLanes(builder, position)});
}

Value *PtxWave::emitReadBelow(IRBuilderBase &builder, WavePosition position, Value *word,
                              unsigned distance) const {
  Value *firstLane = builder.getInt32(0);
  return builder.CreateIntrinsic(
      Intrinsic::nvvm_shfl_sync_up_i32,
      {allLanes(builder, position), word, builder.getInt32(distance), firstLane});
}

Value *PtxWave::emitBroadcast(IRBuilderBase &builder, WavePosition position, Value *word,
                              Value *source) const {
  return readLane(builder, allLanes(builder, position), word, source);
}

Value *PtxWave::emitShuffle(IRBuilderBase &builder, Value *word, Value *source) const {
  return readLane(builder, builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}), word, source);
}

} // namespace lanewise
