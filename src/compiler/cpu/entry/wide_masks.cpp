#include "compiler/cpu/entry/wide_masks.h"

#include "compiler/cpu/regions/recomputation.h"
#include "compiler/support/tally.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kWideMasks("wide-masks");

bool isMask(const Instruction &instruction) {
  return instruction.getType()->isVectorTy() && instruction.getType()->getScalarSizeInBits() == 1;
}

/// 32, or 64 if most masks compare such values and a vector of them fits in one register.
unsigned laneBitsFor(ArrayRef<Instruction *> masks) {
  constexpr unsigned kMostWideLanes = 4;
  int64_t balance = 0;
  for (const Instruction *mask : masks)
    if (isa<CmpInst>(mask))
      balance += mask->getOperand(0)->getType()->getScalarSizeInBits() == 64 &&
                         cast<FixedVectorType>(mask->getType())->getNumElements() <= kMostWideLanes
                     ? 1
                     : -1;
  return balance > 0 ? 64 : 32;
}

bool isLogic(const Value *mask) {
  const auto *choice = dyn_cast<SelectInst>(mask);
  return (choice && choice->getCondition()->getType()->isVectorTy()) ||
         match(mask, m_BitwiseLogic(m_Value(), m_Value()));
}

class MaskWidener {
public:
  explicit MaskWidener(Function &function) {
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
      append_range(masks_, make_pointer_range(make_filter_range(*block, isMask)));
    bits_ = laneBitsFor(masks_);
  }

  void run() {
    for (Instruction *mask : masks_)
      if (isa<PHINode>(mask) || getSplatValue(mask) ||
          (isLogic(mask) && any_of(mask->operands(), [&](const Use &use) { return isWide(use); })))
        remade_.insert(mask);
    SmallVector<Use *> uses;
    for (Instruction *mask : masks_)
      for (Use &use : mask->uses())
        if (isWide(use) && !remade_.contains(use.getUser()))
          uses.push_back(&use);
    kWideMasks.add(uses.size());
    for (Use *use : uses)
      use->set(IRBuilder<>(cast<Instruction>(use->getUser())).CreateIsNeg(wideFormOf(*use)));
    for (Instruction *mask : masks_)
      if (remade_.contains(mask)) {
        mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
        mask->eraseFromParent();
      }
  }

private:
  bool isWide(const Use &use) const {
    const auto *mask = dyn_cast<Instruction>(use.get());
    return mask && (remade_.contains(mask) || blockOf(use) != mask->getParent());
  }

  Value *wideFormOf(Value *mask) {
    if (Value *known = wide_.lookup(mask))
      return known;
    IRBuilder<> builder(mask->getContext());
    auto *type = cast<FixedVectorType>(mask->getType()->getWithNewBitWidth(bits_));
    if (auto *phi = dyn_cast<PHINode>(mask)) {
      PHINode *widePhi = PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
      wide_[mask] = widePhi;
      for (const Use &incoming : phi->incoming_values())
        widePhi->addIncoming(wideFormOf(incoming), phi->getIncomingBlock(incoming));
      return widePhi;
    }
    auto *definition = dyn_cast<Instruction>(mask);
    if (definition)
      builder.SetInsertPoint(definition->getNextNode());
    else if (auto *parameter = dyn_cast<llvm::Argument>(mask))
      builder.SetInsertPointPastAllocas(parameter->getParent());
    Value *wide = remade_.contains(mask) ? remake(*definition, type, builder)
                                         : builder.CreateSExt(mask, type);
    return wide_[mask] = wide;
  }

  Value *remake(Instruction &mask, FixedVectorType *type, IRBuilder<> &builder) {
    if (Value *flag = getSplatValue(&mask))
      return builder.CreateVectorSplat(type->getNumElements(),
                                       builder.CreateSExt(flag, type->getElementType()));
    Value *first = wideFormOf(mask.getOperand(0));
    Value *second = wideFormOf(mask.getOperand(1));
    if (const auto *logic = dyn_cast<BinaryOperator>(&mask))
      return builder.CreateBinOp(logic->getOpcode(), first, second);
    // The side that is not chosen may be poison.
    Value *third = wideFormOf(mask.getOperand(2));
    if (match(third, m_Zero()))
      return builder.CreateAnd(first, builder.CreateFreeze(second));
    if (match(second, m_AllOnes()))
      return builder.CreateOr(first, builder.CreateFreeze(third));
    return builder.CreateSelect(builder.CreateIsNeg(first), second, third);
  }

  SmallVector<Instruction *> masks_;
  unsigned bits_;
  /// Computed in the wide form alone.
  DenseSet<const Value *> remade_;
  DenseMap<Value *, Value *> wide_;
};

} // namespace

void widenMasks(Function &function) {
  removeUnreachableBlocks(function);
  MaskWidener(function).run();
}

} // namespace lanewise::cpu
