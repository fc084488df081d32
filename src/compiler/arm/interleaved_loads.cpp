#include "compiler/arm/interleaved_loads.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

void exposeInterleavedLoads(Function &function) {
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction &field : instructions(function)) {
    Value *loaded = nullptr;
    ArrayRef<int> lanes;
    if (!match(&field, m_Shuffle(m_CombineOr(m_UnOp(m_Value(loaded)), m_FAbs(m_Value(loaded))),
                                 m_Poison(), m_Mask(lanes))) ||
        !isa<LoadInst>(loaded))
      continue;
    IRBuilder<> builder(&field);
    Value *picked = builder.CreateShuffleVector(loaded, lanes);
    field.replaceAllUsesWith(isa<UnaryOperator>(field.getOperand(0))
                                 ? builder.CreateFNeg(picked)
                                 : builder.CreateUnaryIntrinsic(Intrinsic::fabs, picked));
    replaced.push_back(&field);
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

} // namespace lanewise
