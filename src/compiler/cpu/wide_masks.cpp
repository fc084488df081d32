#include "compiler/cpu/wide_masks.h"

#include "compiler/cpu/recomputation.h"
#include "compiler/support/tally.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kWideMasks("wide-masks");

bool isMask(const Instruction &instruction) {
  return instruction.getType()->isVectorTy() && instruction.getType()->getScalarSizeInBits() == 1;
}

class MaskWidener {
public:
  void run(Function &function) {
    const SmallVector<Instruction *> masks =
        to_vector(make_pointer_range(make_filter_range(instructions(function), isMask)));
    SmallVector<Use *> farUses;
    for (Instruction *mask : masks)
      for (Use &use : mask->uses())
        if (!isa<PHINode>(use.getUser()) &&
            (isa<PHINode>(mask) || blockOf(use) != mask->getParent()))
          farUses.push_back(&use);
    kWideMasks.add(farUses.size());
    for (Use *use : farUses)
      use->set(IRBuilder<>(cast<Instruction>(use->getUser())).CreateIsNeg(wideFormOf(*use)));
    for (Instruction *mask : masks)
      if (isa<PHINode>(mask)) {
        mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
        mask->eraseFromParent();
      }
  }

private:
  Value *wideFormOf(Value *mask) {
    if (Value *known = wide_.lookup(mask))
      return known;
    IRBuilder<> builder(mask->getContext());
    Type *type = mask->getType()->getWithNewBitWidth(32);
    if (auto *phi = dyn_cast<PHINode>(mask)) {
      PHINode *widePhi = PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
      wide_[mask] = widePhi;
      for (const Use &incoming : phi->incoming_values())
        widePhi->addIncoming(wideFormOf(incoming), phi->getIncomingBlock(incoming));
      return widePhi;
    }
    if (auto *definition = dyn_cast<Instruction>(mask))
      builder.SetInsertPoint(definition->getNextNode());
    return wide_[mask] = builder.CreateSExt(mask, type);
  }

  DenseMap<Value *, Value *> wide_;
};

} // namespace

void widenMasksAcrossBlocks(Function &function) { MaskWidener().run(function); }

} // namespace lanewise::cpu
