#include "compiler/cpu/entry/unmasking.h"

#include "compiler/cpu/item/launch_values.h"
#include "compiler/support/tally.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

const Tally kBlendedStores("blended-stores", "+sse4a,-avx512f");

constexpr uint64_t kSmallestPageBytes = 4096;
constexpr uint64_t kSpareAlignment = 16;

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
void blendIntoMemory(Instruction &store) {
  kBlendedStores.add();
  IRBuilder<> builder(&store);
  Value *values = store.getOperand(0);
  Value *address = store.getOperand(1);
  Value *mask = builder.CreateFreeze(store.getOperand(2));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateOrReduce(mask), &store, false));
  Value *old = builder.CreateAlignedLoad(values->getType(), address, Align(1), true);
  builder.CreateAlignedStore(builder.CreateSelect(mask, values, old), address, Align(1), true);
  store.eraseFromParent();
}

class Unmasker {
public:
  explicit Unmasker(Function &function) : function_(function) {}

  void unmask(IntrinsicInst &call) {
    const MaskedAccess access{call};
    IRBuilder<> builder(&call);
    Value *mask = builder.CreateFreeze(access.mask);
    Value *spare = builder.CreateAddrSpaceCast(spareFor(access.bytes), access.address->getType());
    if (access.stores)
      storeEachLane(builder, access, mask, spare);
    else
      call.replaceAllUsesWith(loadWhole(builder, access, mask, spare));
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

  static Value *bitsOf(IRBuilderBase &builder, Value *mask, unsigned lanes) {
    return builder.CreateZExtOrTrunc(builder.CreateBitCast(mask, builder.getIntNTy(lanes)),
                                     builder.getIntNTy(std::max(lanes, 32U)));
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

  static void storeEachLane(IRBuilderBase &builder, const MaskedAccess &access, Value *mask,
                            Value *spare) {
    Value *bits = bitsOf(builder, mask, access.lanes);
    for (const unsigned lane : seq(access.lanes))
      builder.CreateAlignedStore(
          builder.CreateExtractElement(access.values, lane),
          placeOf(builder, access, bits, ConstantInt::get(bits->getType(), lane), spare), Align(1));
  }

  /// Gives `usual` unless the vector there straddles two pages, and otherwise the spare place, with
  /// a copy of the lanes that are on.
  static Value *keepWithinPage(IRBuilderBase &builder, const MaskedAccess &access, Value *mask,
                               Value *usual, Value *spare) {
    Value *offset = builder.CreateAnd(builder.CreatePtrToInt(usual, builder.getInt64Ty()),
                                      kSmallestPageBytes - 1);
    BasicBlock *head = builder.GetInsertBlock();
    Instruction *copied = SplitBlockAndInsertIfThen(
        builder.CreateICmpUGT(offset, builder.getInt64(kSmallestPageBytes - access.bytes)),
        &access.call, false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());

    builder.SetInsertPoint(copied);
    Value *bits = bitsOf(builder, mask, access.lanes);
    const auto [body, lane] = SplitBlockAndInsertSimpleForLoop(
        ConstantInt::get(bits->getType(), access.lanes), copied->getIterator());
    builder.SetInsertPoint(body);
    builder.CreateStore(builder.CreateAlignedLoad(
                            access.element, placeOf(builder, access, bits, lane, spare), Align(1)),
                        builder.CreateGEP(access.element, spare, lane));

    builder.SetInsertPoint(&access.call);
    PHINode *source = builder.CreatePHI(usual->getType(), 2);
    source->addIncoming(usual, head);
    source->addIncoming(spare, copied->getParent());
    return source;
  }

  /// A lane that is on shows that its page is there, and scratch memory has margins. The vector may
  /// reach into another array, so it has no alias scopes.
  static Value *loadWhole(IRBuilderBase &builder, const MaskedAccess &access, Value *mask,
                          Value *spare) {
    Value *address = builder.CreateFreeze(access.address);
    Value *source = builder.CreateSelect(builder.CreateOrReduce(mask), address, spare);
    if (!isInScratch(access.address))
      source = keepWithinPage(builder, access, mask, source, spare);
    Value *loaded = builder.CreateAlignedLoad(access.type, source, Align(1));
    return isa<UndefValue>(access.values) ? loaded
                                          : builder.CreateSelect(mask, loaded, access.values);
  }

  Function &function_;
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
  for (IntrinsicInst *store : maskedAccessesOf(function, [&](const MaskedAccess &access) {
         return access.stores && !isa<Constant>(access.mask) && filter(access);
       }))
    if (isInScratch(store->getOperand(1)))
      blendIntoMemory(*store);
    else
      storeWholeWhenFull(*store);
}

void unmaskAccesses(Function &function, AccessFilter filter) {
  Unmasker unmasker(function);
  for (IntrinsicInst *access : maskedAccessesOf(function, filter))
    unmasker.unmask(*access);
}

} // namespace lanewise::cpu
