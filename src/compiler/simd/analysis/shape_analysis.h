// Finds the shape of every value and the divergence of every branch, by an optimistic fixpoint.
#pragma once

#include "compiler/simd/analysis/chunk.h"
#include "compiler/simd/analysis/linearisation.h"
#include "compiler/simd/analysis/shape_rules.h"

#include <llvm/ADT/DenseSet.h>

#include <unordered_map>

namespace lanewise::simd {

/// Gives a function the form that the analysis needs.
void normaliseControlFlow(llvm::Function &function);
/// The same, but for switches, which stay.
void normaliseLoops(llvm::Function &function);

/// Whether an instruction only informs the optimiser, although LLVM models it as a write.
bool isHint(const llvm::Instruction &instruction);

/// Whether an instruction does anything that running it again would change.
bool hasLastingEffect(const llvm::Instruction &instruction);

class ShapeAnalysis {
public:
  ShapeAnalysis(llvm::Function &function, Chunk chunk);

  const Chunk &chunk() const { return chunk_; }
  const Linearisation &flow() const { return flow_; }
  const Shape &shapeOf(const llvm::Value *value) const { return derivationOf(value).shape; }
  const Derivation &derivationOf(const llvm::Value *value) const {
    return factsOf(value).derivation;
  }
  /// The shape over the lanes of all parts, one part after another. Where it is linear, one base
  /// and one test serve the whole chunk, and LLVM can see which parts load the same address.
  const Shape &wholeShapeOf(const llvm::Value *value) const { return factsOf(value).whole; }
  /// Whether the code declines to run unless the instruction's assumption holds or, for a branch,
  /// unless all parts agree.
  bool isInsistedOn(const llvm::Instruction &instruction) const;
  bool insistsOnAnything() const;
  /// The operands from whose bases the instruction's base is computed.
  llvm::SmallVector<llvm::Value *, 4> baseOperands(const llvm::Instruction &instruction) const;

private:
  struct Facts {
    Derivation derivation;
    Shape whole = Shape::varying();
  };

  const Facts &factsOf(const llvm::Value *value) const;
  void findEarlyGuesses();
  bool sweep();
  Facts merge(const llvm::PHINode &phi) const;
  std::optional<Facts> deriveWhole(const llvm::Instruction &instruction) const;
  Facts withWholeShape(Derivation derivation) const;
  Derivation derive(const llvm::Instruction &instruction) const;
  bool diverges(const llvm::BranchInst &branch) const;

  Chunk chunk_;
  Linearisation flow_;
  // Constants are added on demand, and references to entries stay valid.
  mutable std::unordered_map<const llvm::Value *, Facts> facts_;
  /// Run before any effect or loop, and feed an address or a branch.
  llvm::DenseSet<const llvm::Instruction *> earlyGuesses_;
};

} // namespace lanewise::simd
