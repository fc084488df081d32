#include "compiler/arm/narrowed_values.h"

#include "compiler/support/arithmetic_fence.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

constexpr unsigned kHalfRegisterBits = 64;

bool narrowsToHalfRegister(const Instruction &instruction) {
  const auto *type = dyn_cast<FixedVectorType>(instruction.getType());
  if (!type || !type->isIntOrIntVectorTy() || type->isIntOrIntVectorTy(1) ||
      type->getPrimitiveSizeInBits() > kHalfRegisterBits)
    return false;
  return (isa<CastInst>(instruction) && !isa<BitCastInst>(instruction)) ||
         match(&instruction, m_Intrinsic<Intrinsic::masked_gather>()) ||
         match(&instruction, m_Intrinsic<Intrinsic::fptoui_sat>()) ||
         match(&instruction, m_Intrinsic<Intrinsic::fptosi_sat>());
}

/// A store narrows by itself.
bool isOnlyStored(const Instruction &instruction) {
  return all_of(instruction.users(), [](const User *user) { return user->getType()->isVoidTy(); });
}

bool isTruncatedShuffle(const Instruction &instruction) {
  return isa<ShuffleVectorInst>(instruction) && any_of(instruction.users(), IsaPred<TruncInst>);
}

} // namespace

void hideNarrowedValues(Function &function) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
    Type *type = instruction->getType();
    // A comparison's result is narrowed too, and a choice needs no extension.
    if (Value *mask = nullptr; type->isVectorTy() && match(instruction, m_UIToFP(m_Value(mask))) &&
                               mask->getType()->isIntOrIntVectorTy(1)) {
      instruction->replaceAllUsesWith(
          IRBuilder<>(instruction)
              .CreateSelect(mask, ConstantFP::get(type, 1), ConstantFP::get(type, 0)));
      instruction->eraseFromParent();
    } else if (isTruncatedShuffle(*instruction) ||
               (narrowsToHalfRegister(*instruction) && !isOnlyStored(*instruction))) {
      fenceResult(*instruction);
    }
  }
}

} // namespace lanewise
