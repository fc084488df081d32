#include "compiler/gpu/private_arrays.h"

#include "compiler/support/llvm_passes.h"
#include "compiler/support/loop_analyses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A thread has 255 registers of 4 bytes.
constexpr uint64_t kMostArrayBytes = 512;
constexpr uint64_t kMostUnrolledInstructions = 8000;

bool walksSmallArray(Instruction &access, const Loop &loop, ScalarEvolution &evolution) {
  Value *address = getLoadStorePointerOperand(&access);
  const auto *array = address ? dyn_cast<AllocaInst>(getUnderlyingObject(address)) : nullptr;
  return array && array->getAllocationSize(array->getDataLayout()) <= kMostArrayBytes &&
         evolution.hasComputableLoopEvolution(evolution.getSCEV(address), &loop);
}

} // namespace

void unrollOverPrivateArrays(Module &module) {
  for (Function &function : module) {
    if (function.isDeclaration() ||
        none_of(function.getEntryBlock(), [](Instruction &any) { return isa<AllocaInst>(any); }))
      continue;
    runLlvmPasses(function, "loop-simplify", nullptr);
    LoopAnalyses analyses(function);
    for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
      uint64_t size = 0;
      bool pays = false;
      for (BasicBlock *block : loop->blocks())
        for (Instruction &instruction : *block) {
          ++size;
          pays = pays || walksSmallArray(instruction, *loop, analyses.evolution);
        }
      size *= analyses.evolution.getSmallConstantTripCount(loop);
      if (!pays || size == 0 || size > kMostUnrolledInstructions || !loop->isInnermost() ||
          hasUnrollTransformation(loop) != TM_Unspecified)
        continue;
      LLVMContext &context = module.getContext();
      loop->setLoopID(makePostTransformationMetadata(
          context, loop->getLoopID(), {},
          MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"))));
    }
  }
}

} // namespace lanewise
