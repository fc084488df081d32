#pragma once

#include "compiler/gpu/wave.h"

namespace lanewise {

/// A warp.
class PtxWave final : public Wave {
public:
  static constexpr unsigned kWidth = 32;

  unsigned width() const override { return kWidth; }
  unsigned rowWidth() const override { return kWidth; }
  void emitBarrier(llvm::IRBuilderBase &builder, WavePosition position,
                   CollectiveScope scope) const override;
  llvm::Value *emitReadBelow(llvm::IRBuilderBase &builder, WavePosition position, llvm::Value *word,
                             unsigned distance) const override;
  llvm::Value *emitBroadcast(llvm::IRBuilderBase &builder, WavePosition position, llvm::Value *word,
                             llvm::Value *source) const override;
  llvm::Value *emitShuffle(llvm::IRBuilderBase &builder, llvm::Value *word,
                           llvm::Value *source) const override;
};

} // namespace lanewise
