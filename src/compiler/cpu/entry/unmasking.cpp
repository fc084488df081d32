#include "compiler/cpu/entry/unmasking.h"

#include "compiler/cpu/item/launch_values.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

const Tally kBlendedStores("blended-stores", "+sse4a,-avx512f");

constexpr uint64_t kSmallestPageBytes = 4096;
constexpr uint64_t kSpareAlignment = 16;

bool isReachedOnlyWithLaneOn(const MaskedAccess &access, const DominatorTree &dominators) {
  for (const User *bits : access.mask->users())
    for (const User *test : bits->users())
      for (const User *user : test->users()) {
        CmpPredicate predicate;
        BasicBlock *ifTrue = nullptr;
        BasicBlock *ifFalse = nullptr;
        if (isa<BitCastInst>(bits) &&
            match(user, m_Br(m_ICmp(predicate, m_Specific(bits), m_Zero()), ifTrue, ifFalse)) &&
            ICmpInst::isEquality(predicate) &&
            dominators.dominates(BasicBlockEdge(cast<Instruction>(user)->getParent(),
                                                predicate == CmpInst::ICMP_NE ? ifTrue : ifFalse),
                                 access.call.getParent()))
          return true;
      }
  return false;
}

/// For each access, whether it has a lane on. Those with the same mask share one test, which so
/// stays out of their loops.
std::vector<Value *> testLanes(ArrayRef<IntrinsicInst *> accesses) {
  std::vector<Value *> answers;
  if (accesses.empty())
    return answers;
  Function &function = *accesses.front()->getFunction();
  const DominatorTree dominators(function);
  IRBuilder<> builder(function.getContext());
  DenseMap<Value *, Value *> tests;
  const auto answerFor = [&](const MaskedAccess &access) -> Value * {
    if (isa<Constant>(access.mask))
      return builder.getInt1(!maskIsAllZeroOrUndef(access.mask));
    if (isReachedOnlyWithLaneOn(access, dominators))
      return builder.getTrue();
    Value *&test = tests[access.mask];
    if (!test) {
      if (auto *definition = dyn_cast<Instruction>(access.mask))
        builder.SetInsertPoint(*definition->getInsertionPointAfterDef());
      else
        builder.SetInsertPointPastAllocas(&function);
      test = builder.CreateFreeze(builder.CreateOrReduce(access.mask));
    }
    return test;
  };
  for (IntrinsicInst *access : accesses)
    answers.push_back(answerFor({*access}));
  return answers;
}

void storeWholeWhenFull(Instruction &store) {
  IRBuilder<> builder(&store);
  Instruction *whole = nullptr;
  Instruction *partial = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateFreeze(builder.CreateAndReduce(store.getOperand(2))),
                                &store, &whole, &partial);
  builder.SetInsertPoint(whole);
  builder.CreateAlignedStore(store.getOperand(0), store.getOperand(1), Align(1))
      ->setAAMetadata(store.getAAMetadata());
  store.moveBefore(partial->getIterator());
}

/// Local memory is always there. Private memory may also be on the stack.
bool isInScratch(const Value *address) {
  if (address->getType()->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Local))
    return true;
  const auto *root = dyn_cast<llvm::Argument>(getUnderlyingObject(address, 0));
  return root && isScratch(*root);
}

/// With a lane on, the vector lies within the scratch memory and its margins. It may reach into
/// another array, so it has no alias scopes. Volatile, or LLVM makes a masked store of it again.
void blendIntoMemory(Instruction &store, Value *isAnyOn) {
  kBlendedStores.add();
  IRBuilder<> builder(&store);
  Value *values = store.getOperand(0);
  Value *address = store.getOperand(1);
  Value *mask = builder.CreateFreeze(store.getOperand(2));
  if (!match(isAnyOn, m_One()))
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isAnyOn, &store, false));
  Value *old = builder.CreateAlignedLoad(values->getType(), address, Align(1), true);
  builder.CreateAlignedStore(builder.CreateSelect(mask, values, old), address, Align(1), true);
  store.eraseFromParent();
}

class Unmasker {
public:
  Unmasker(Function &function, AccessFilter isNative) : function_(function), isNative_(isNative) {}

  void unmask(IntrinsicInst &call, Value *isAnyOn) {
    const MaskedAccess access{call};
    IRBuilder<> builder(&call);
    Value *spare = builder.CreateAddrSpaceCast(spareFor(access.bytes), access.address->getType());
    if (access.stores)
      storeEachLane(builder, access, spare);
    else
      call.replaceAllUsesWith(loadWhole(builder, access, isAnyOn, spare));
    call.eraseFromParent();
  }

private:
  Value *spareFor(uint64_t bytes) {
    Value *&spare = spares_[bytes];
    if (!spare) {
      IRBuilder<> builder(&function_.getEntryBlock(), function_.getEntryBlock().begin());
      AllocaInst *variable = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
      variable->setAlignment(Align(kSpareAlignment));
      spare = variable;
    }
    return spare;
  }

  static Value *bitsOf(IRBuilderBase &builder, const MaskedAccess &access) {
    return builder.CreateZExtOrTrunc(
        builder.CreateBitCast(builder.CreateFreeze(access.mask), builder.getIntNTy(access.lanes)),
        builder.getIntNTy(std::max(access.lanes, 32U)));
  }

  static Value *placeOf(IRBuilderBase &builder, const MaskedAccess &access, Value *bits,
                        Value *lane, Value *spare) {
    Value *isOn = builder.CreateIsNotNull(
        builder.CreateAnd(bits, builder.CreateShl(ConstantInt::get(bits->getType(), 1), lane)));
    Value *start = builder.CreateSelect(isOn, access.address, spare);
    if (auto *choice = dyn_cast<Instruction>(start))
      choice->setMetadata(LLVMContext::MD_unpredictable, MDNode::get(choice->getContext(), {}));
    return builder.CreateGEP(access.element, start, lane);
  }

  static void storeEachLane(IRBuilderBase &builder, const MaskedAccess &access, Value *spare) {
    Value *bits = bitsOf(builder, access);
    for (const unsigned lane : seq(access.lanes))
      builder.CreateAlignedStore(
          builder.CreateExtractElement(access.values, lane),
          placeOf(builder, access, bits, ConstantInt::get(bits->getType(), lane), spare), Align(1));
  }

  void copyLanesOn(IRBuilderBase &builder, const MaskedAccess &access, Value *spare) const {
    if (isNative_(access)) {
      builder.CreateAlignedStore(builder.Insert(access.call.clone()), spare, Align(1));
      return;
    }
    Value *bits = bitsOf(builder, access);
    const auto [body, lane] = SplitBlockAndInsertSimpleForLoop(
        ConstantInt::get(bits->getType(), access.lanes), builder.GetInsertPoint());
    builder.SetInsertPoint(body);
    builder.CreateStore(builder.CreateAlignedLoad(
                            access.element, placeOf(builder, access, bits, lane, spare), Align(1)),
                        builder.CreateGEP(access.element, spare, lane));
  }

  /// Gives `usual` unless the vector there straddles two pages, and otherwise the spare place, with
  /// a copy of the lanes that are on.
  Value *keepWithinPage(IRBuilderBase &builder, const MaskedAccess &access, Value *usual,
                        Value *spare) const {
    Value *offset = builder.CreateAnd(builder.CreatePtrToInt(usual, builder.getInt64Ty()),
                                      kSmallestPageBytes - 1);
    BasicBlock *head = builder.GetInsertBlock();
    Instruction *copied = SplitBlockAndInsertIfThen(
        builder.CreateICmpUGT(offset, builder.getInt64(kSmallestPageBytes - access.bytes)),
        &access.call, false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());

    builder.SetInsertPoint(copied);
    copyLanesOn(builder, access, spare);

    builder.SetInsertPoint(&access.call);
    PHINode *source = builder.CreatePHI(usual->getType(), 2);
    source->addIncoming(usual, head);
    source->addIncoming(spare, copied->getParent());
    return source;
  }

  /// A lane that is on shows that its page is there, and scratch memory has margins. The vector may
  /// reach into another array, so it has no alias scopes.
  Value *loadWhole(IRBuilderBase &builder, const MaskedAccess &access, Value *isAnyOn,
                   Value *spare) const {
    Value *source = match(isAnyOn, m_One()) ? access.address
                                            : builder.CreateSelect(isAnyOn, access.address, spare);
    if (!isInScratch(access.address))
      source = keepWithinPage(builder, access, builder.CreateFreeze(source), spare);
    Value *loaded = builder.CreateAlignedLoad(access.type, source, Align(1));
    return isa<UndefValue>(access.values)
               ? loaded
               : builder.CreateSelect(access.mask, loaded, access.values);
  }

  Function &function_;
  AccessFilter isNative_;
  /// By size.
  DenseMap<uint64_t, Value *> spares_;
};

} // namespace

std::vector<IntrinsicInst *> maskedAccessesOf(Function &function, AccessFilter filter) {
  std::vector<IntrinsicInst *> accesses;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call &&
        is_contained({Intrinsic::masked_load, Intrinsic::masked_store}, call->getIntrinsicID()) &&
        filter({*call}))
      accesses.push_back(call);
  return accesses;
}

void storeWholeVectors(Function &function, AccessFilter filter) {
  const auto storesIn = [&](bool scratch) {
    return maskedAccessesOf(function, [&](const MaskedAccess &access) {
      return access.stores && !isa<Constant>(access.mask) &&
             isInScratch(access.address) == scratch && filter(access);
    });
  };
  const std::vector<IntrinsicInst *> blended = storesIn(true);
  for (const auto [store, isAnyOn] : zip(blended, testLanes(blended)))
    blendIntoMemory(*store, isAnyOn);
  for (IntrinsicInst *store : storesIn(false))
    storeWholeWhenFull(*store);
}

void unmaskAccesses(Function &function, AccessFilter filter, AccessFilter isNative) {
  Unmasker unmasker(function, isNative);
  const std::vector<IntrinsicInst *> accesses = maskedAccessesOf(function, filter);
  for (const auto [access, isAnyOn] : zip(accesses, testLanes(accesses)))
    unmasker.unmask(*access, isAnyOn);
}

} // namespace lanewise::cpu
