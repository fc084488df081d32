#include "compiler/amdgpu/amd_wave.h"

#include "compiler/amdgpu/opaque_copy.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned kRowLanes = 16;

/// R600 has no cross-lane operation, so each work-item counts as a wave.
class R600Wave final : public Wave {
public:
  unsigned width() const override { return 1; }
  unsigned rowWidth() const override { return 1; }

  void emitBarrier(IRBuilderBase &builder, WavePosition, CollectiveScope scope) const override {
    if (scope == CollectiveScope::WorkGroup)
      builder.CreateIntrinsic(Intrinsic::r600_group_barrier, {});
  }

  Value *emitReadBelow(IRBuilderBase &, WavePosition, Value *word, unsigned) const override {
    return word;
  }
  Value *emitBroadcast(IRBuilderBase &, WavePosition, Value *word, Value *) const override {
    return word;
  }
  Value *emitShuffle(IRBuilderBase &, Value *word, Value *) const override { return word; }
};

class GcnWave : public Wave {
public:
  explicit GcnWave(unsigned width) : width_(width) {}

  unsigned width() const override { return width_; }
  unsigned rowWidth() const override { return kRowLanes; }

  void emitBarrier(IRBuilderBase &builder, WavePosition, CollectiveScope scope) const override {
    const bool isGroup = scope == CollectiveScope::WorkGroup;
    const SyncScope::ID visibility =
        builder.getContext().getOrInsertSyncScopeID(isGroup ? "workgroup" : "wavefront");
    builder.CreateFence(AtomicOrdering::Release, visibility);
    builder.CreateIntrinsic(isGroup ? Intrinsic::amdgcn_s_barrier : Intrinsic::amdgcn_wave_barrier,
                            {});
    builder.CreateFence(AtomicOrdering::Acquire, visibility);
  }

  Value *emitReadBelow(IRBuilderBase &builder, WavePosition position, Value *word,
                       unsigned distance) const override {
    if (distance < kRowLanes)
      return readWithinRow(builder, word, distance);
    Value *result = readLane(builder, word, builder.getInt32(distance - 1));
    for (unsigned run = 2 * distance; run < width_; run += 2 * distance) {
      Value *offered = readLane(builder, word, builder.getInt32(run + distance - 1));
      result = builder.CreateSelect(builder.CreateICmpUGE(position.lane, builder.getInt32(run)),
                                    offered, result);
    }
    return result;
  }

  Value *emitBroadcast(IRBuilderBase &builder, WavePosition, Value *word,
                       Value *source) const override {
    return readLane(builder, word, source);
  }

  Value *emitShuffle(IRBuilderBase &builder, Value *word, Value *source) const override {
    // The instruction takes a byte address.
    return builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute,
                                   {builder.CreateShl(source, 2), word});
  }

protected:
  static Value *readLane(IRBuilderBase &builder, Value *word, Value *source) {
    return builder.CreateIntrinsic(word->getType(), Intrinsic::amdgcn_readlane, {word, source});
  }

  virtual Value *readWithinRow(IRBuilderBase &builder, Value *word, unsigned distance) const {
    constexpr unsigned kRowShiftRight = 0x110;
    Value *allRowsAndBanks = builder.getInt32(0xf);
    return builder.CreateIntrinsic(word->getType(), Intrinsic::amdgcn_update_dpp,
                                   {PoisonValue::get(word->getType()), word,
                                    builder.getInt32(kRowShiftRight + distance), allRowsAndBanks,
                                    allRowsAndBanks, /*bound_ctrl=*/builder.getTrue()});
  }

private:
  unsigned width_;
};

/// LLVM 22 would merge a lane shift into an instruction whose second operand is a constant, which
/// has no encoding on gfx11.
class Gfx11Wave final : public GcnWave {
public:
  using GcnWave::GcnWave;

private:
  Value *readWithinRow(IRBuilderBase &builder, Value *word, unsigned distance) const override {
    return emitOpaqueCopy(builder, GcnWave::readWithinRow(builder, word, distance));
  }
};

/// Before gfx8 there is neither DPP nor ds_bpermute.
class EarlyGcnWave final : public GcnWave {
public:
  using GcnWave::GcnWave;

  unsigned rowWidth() const override { return 1; }

  Value *emitShuffle(IRBuilderBase &builder, Value *word, Value *source) const override {
    Value *result = word;
    for (unsigned lane = 0; lane < width(); ++lane) {
      Value *offered = readLane(builder, word, builder.getInt32(lane));
      result = builder.CreateSelect(builder.CreateICmpEQ(source, builder.getInt32(lane)), offered,
                                    result);
    }
    return result;
  }

private:
  Value *readWithinRow(IRBuilderBase &builder, Value *word, unsigned distance) const override {
    // Each lane reads lane (own & pattern[4:0]) | pattern[9:5].
    const unsigned pattern = (distance - 1) << 5 | (32 - 2 * distance);
    return builder.CreateIntrinsic(Intrinsic::amdgcn_ds_swizzle, {word, builder.getInt32(pattern)});
  }
};

} // namespace

std::unique_ptr<Wave> makeAmdWave(const TargetInfo &target) {
  if (target.family == TargetFamily::R600)
    return std::make_unique<R600Wave>();
  if (target.family == TargetFamily::GcnConfig)
    return std::make_unique<EarlyGcnWave>(target.waveWidth);
  if (target.generation == 11)
    return std::make_unique<Gfx11Wave>(target.waveWidth);
  return std::make_unique<GcnWave>(target.waveWidth);
}

} // namespace lanewise
