#include "compiler/arm/mask_shuffles.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {

void shuffleMasksAsBytes(Function &function) {
  constexpr unsigned kNeonBytes = 16;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
    if (!shuffle || !shuffle->getType()->isIntOrIntVectorTy(1) ||
        shuffle->getShuffleMask().size() <= kNeonBytes)
      continue;
    IRBuilder<> builder(shuffle);
    Type *bytes = shuffle->getOperand(0)->getType()->getWithNewBitWidth(8);
    Value *first = builder.CreateSExt(shuffle->getOperand(0), bytes);
    Value *second = builder.CreateSExt(shuffle->getOperand(1), bytes);
    shuffle->replaceAllUsesWith(
        builder.CreateIsNeg(builder.CreateShuffleVector(first, second, shuffle->getShuffleMask())));
    shuffle->eraseFromParent();
  }
}

} // namespace lanewise
