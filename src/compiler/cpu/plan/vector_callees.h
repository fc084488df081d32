// Estimates and vectorises the functions of lane_callees.h, each for the shapes that all its calls
// so far have in common.
#pragma once

#include "compiler/simd/analysis/shape_analysis.h"
#include "compiler/target/costs.h"

#include <map>

namespace lanewise::cpu {

class VectorCallees final : public simd::Callees {
public:
  /// With `alwaysOnLanes`, a function is vectorised whatever the estimates say.
  VectorCallees(const CpuCosts &costs, bool alwaysOnLanes)
      : costs_(costs), alwaysOnLanes_(alwaysOnLanes) {}

  std::optional<Cycles> cyclesOf(const llvm::CallInst &call,
                                 const simd::ShapeAnalysis &caller) override;
  llvm::Function *vectorFormOf(const llvm::CallInst &call, const simd::ShapeAnalysis &caller,
                               simd::Remarks *remarks) override;

  /// Of the functions that have been estimated and would be vectorised, but are not yet.
  unsigned instructionsToVectorise() const;
  const std::vector<llvm::Function *> &vectorForms() const { return vectorForms_; }

private:
  struct Form {
    std::optional<simd::ShapeAnalysis> shapes;
    Cycles cycles{};
    bool isOnLanes = false;
    llvm::Function *vector = nullptr;
  };

  Form *formFor(const llvm::CallInst &call, const simd::ShapeAnalysis &caller);

  const CpuCosts &costs_;
  bool alwaysOnLanes_;
  std::map<const llvm::Function *, Form> forms_;
  std::vector<llvm::Function *> vectorForms_;
};

} // namespace lanewise::cpu
