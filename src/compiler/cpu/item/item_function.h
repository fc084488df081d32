// A kernel as a function of one work-item whose every input is a parameter.
#pragma once

#include "compiler/cpu/item/geometry.h"
#include "compiler/kernel/implicit_values.h"

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace lanewise::cpu {

struct Input {
  enum class Kind : uint8_t {
    /// The counter of work-item loop `index`.
    Position,
    /// See Geometry::slotsPerRow.
    Slot,
    /// The work-item's place among those that run together.
    ChunkSlot,
    /// Memory in the thread's scratch, `index` bytes in.
    Scratch,
    /// The group's state as a region finds it, and as the region leaves it.
    StateIn,
    StateOut,
    /// See rounds.h.
    Round,
    /// Kernel argument `index`.
    Argument,
    Implicit,
  };

  Kind kind;
  uint64_t index = 0;
  ImplicitQuery query{};
};

/// The first parameters of an item function, and of the regions cut from it.
enum FixedInput : uint8_t {
  kPositionX,
  kPositionY,
  kPositionZ,
  kSlot,
  kChunkSlot,
  // Three names for the whole scratch memory, so that their uses are known not to overlap.
  kPrivateMemory,
  kKeptValues,
  kCollectiveMemory,
  kStateIn,
  kStateOut,
  kRound,
  kLocalSizeX,
  kLocalSizeY,
  kLocalSizeZ,
};

inline constexpr uint64_t kMostRounds = 1 << 30;

/// Hands out a thread's scratch memory.
class ScratchLayout {
public:
  uint64_t reserve(uint64_t bytes, uint64_t alignment = 1);
  uint64_t size() const { return size_; }

private:
  uint64_t size_ = 0;
};

struct ItemFunction {
  llvm::Function *function;
  Geometry geometry;
  std::vector<Input> inputs;
  ScratchLayout scratch;

  llvm::Value *input(unsigned index) const { return function->getArg(index); }
  llvm::Value *implicitInput(ImplicitQuery query) const;
  /// The integer type of positions, slots, ids and sizes: 32 bits wherever they fit.
  llvm::IntegerType *idType() const;
  /// Needs the lanes to lie along dimension 0.
  llvm::Value *emitLinearId(llvm::IRBuilderBase &builder) const;
  llvm::Value *emitLocalSize(unsigned dimension) const;
};

/// Takes the body of `kernel`, in which all calls that need it are inlined, and folds in what `key`
/// knows.
ItemFunction makeItemFunction(llvm::Function &kernel, const KernelManifest &manifest,
                              const VariantKey &key, const Geometry &geometry);

/// Replaces loads of the formats of image arguments that `key` knows.
void foldImageFormats(const ItemFunction &item, const KernelManifest &manifest,
                      const VariantKey &key);

} // namespace lanewise::cpu
