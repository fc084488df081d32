// Calls that have a vector form of their own. A sub-group is one vector, so its functions are
// operations across lanes.
#pragma once

#include "compiler/target/cpu_target.h"

namespace lanewise::cpu {

class LaneCalls final : public simd::CallModel {
public:
  explicit LaneCalls(const CpuTarget &target) : target_(target) {}

  Result resultOf(const llvm::CallInst &call) const override;
  llvm::Value *widen(llvm::IRBuilderBase &builder, const llvm::CallInst &call,
                     llvm::ArrayRef<llvm::Value *> operands, llvm::Value *mask) const override;

private:
  const CpuTarget &target_;
};

/// Replaces the scalar calls of the library's machine operations that widening has left.
void inlineMachineOperations(llvm::Module &module, const CpuTarget &target);

/// Resolves sub-group functions for sub-groups of one work-item.
void dissolveSubGroups(llvm::Function &function);

} // namespace lanewise::cpu
