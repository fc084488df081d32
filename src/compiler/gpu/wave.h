// What the collectives need of a GPU. A wave is a run of work-items, consecutive in linear local
// id, that execute together. It is also the sub-group.
#pragma once

#include "compiler/kernel/collectives.h"

namespace lanewise {

/// A work-item's place in its wave, as i32 values.
struct WavePosition {
  llvm::Value *lane;
  /// The last wave of a group may have fewer lanes than the width.
  llvm::Value *laneCount;
};

/// Words and lanes are i32. A word read from a lane that does not exist is arbitrary.
class Wave {
public:
  virtual ~Wave() = default;

  /// A power of two.
  virtual unsigned width() const = 0;
  /// Words can be shifted between lanes within rows of this many, a power of two.
  virtual unsigned rowWidth() const = 0;

  /// Also orders all memory within the scope.
  virtual void emitBarrier(llvm::IRBuilderBase &builder, WavePosition position,
                           CollectiveScope scope) const = 0;

  /// One step of a scan; `distance` is a power of two. If it is less than the row width, each lane
  /// reads the lane that far below it in its row. Otherwise the wave is cut into runs of twice the
  /// distance, and each lane reads the last lane in the lower half of its run.
  virtual llvm::Value *emitReadBelow(llvm::IRBuilderBase &builder, WavePosition position,
                                     llvm::Value *word, unsigned distance) const = 0;

  /// All lanes take part, and name the same source.
  virtual llvm::Value *emitBroadcast(llvm::IRBuilderBase &builder, WavePosition position,
                                     llvm::Value *word, llvm::Value *source) const = 0;

  /// Any lanes may take part, each with a source of its own.
  virtual llvm::Value *emitShuffle(llvm::IRBuilderBase &builder, llvm::Value *word,
                                   llvm::Value *source) const = 0;
};

} // namespace lanewise
