#include "compiler/arm/masked_accesses.h"

#include "compiler/cpu/entry/gapped_stores.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint64_t kSmallestPageBytes = 4096;
constexpr unsigned kRegisterBits = 128;

struct MaskedAccess {
  IntrinsicInst &call;
  bool stores = call.getIntrinsicID() == Intrinsic::masked_store;
  Value *address = call.getOperand(stores ? 1 : 0);
  Value *mask = call.getOperand(stores ? 2 : 1);
  /// What is stored, or what a load gives for lanes that are off.
  Value *values = call.getOperand(stores ? 0 : 2);
  FixedVectorType *type = cast<FixedVectorType>(values->getType());
  Type *element = type->getElementType();
  unsigned lanes = type->getNumElements();
  uint64_t bytes = call.getDataLayout().getTypeStoreSize(type);

  bool fillsRegisters() const { return isPowerOf2_64(bytes) && 8 * bytes >= kRegisterBits; }
};

std::vector<MaskedAccess> maskedAccessesOf(Function &function) {
  std::vector<MaskedAccess> accesses;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call &&
        is_contained({Intrinsic::masked_load, Intrinsic::masked_store}, call->getIntrinsicID()))
      accesses.push_back({*call});
  return accesses;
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
      variable->setAlignment(Align(kRegisterBits / 8));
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

  /// A vector with a lane on can be read whole unless it straddles two pages. Then its lanes are
  /// first copied to the spare place.
  static Value *loadWhole(IRBuilderBase &builder, const MaskedAccess &access, Value *mask,
                          Value *spare) {
    Value *address = builder.CreateFreeze(access.address);
    Value *usual = builder.CreateSelect(builder.CreateOrReduce(mask), address, spare);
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
    PHINode *source = builder.CreatePHI(address->getType(), 2);
    source->addIncoming(usual, head);
    source->addIncoming(spare, copied->getParent());
    Value *loaded = builder.CreateAlignedLoad(access.type, source, Align(1));
    return isa<UndefValue>(access.values) ? loaded
                                          : builder.CreateSelect(mask, loaded, access.values);
  }

  Function &function_;
  /// By size.
  DenseMap<uint64_t, Value *> spares_;
};

void splitIntoRegisters(IntrinsicInst &call) {
  const MaskedAccess access{call};
  IRBuilder<> builder(&call);
  const unsigned lanes = access.lanes * kRegisterBits / (8 * access.bytes);
  SmallVector<Value *> loaded;
  for (unsigned first = 0; first < access.lanes; first += lanes) {
    const SmallVector<int, 16> part = createSequentialMask(first, lanes, 0);
    Value *address = builder.CreateConstGEP1_64(access.element, access.address, first);
    Value *mask = builder.CreateShuffleVector(access.mask, part);
    Value *values = builder.CreateShuffleVector(access.values, part);
    CallInst *piece = access.stores ? builder.CreateMaskedStore(values, address, Align(1), mask)
                                    : builder.CreateMaskedLoad(values->getType(), address, Align(1),
                                                               mask, values);
    piece->setAAMetadata(call.getAAMetadata());
    loaded.push_back(piece);
  }
  if (!access.stores)
    call.replaceAllUsesWith(loaded.size() == 1 ? loaded[0] : concatenateVectors(builder, loaded));
  call.eraseFromParent();
}

} // namespace

void unmaskAccesses(Function &function) {
  cpu::storeWholeVectors(function);
  Unmasker unmasker(function);
  for (const MaskedAccess &access : maskedAccessesOf(function))
    unmasker.unmask(access.call);
}

void fitAccessesToSve128(Function &function) {
  Unmasker unmasker(function);
  for (const MaskedAccess &access : maskedAccessesOf(function))
    if (access.fillsRegisters() && !access.element->isPointerTy())
      splitIntoRegisters(access.call);
    else
      unmasker.unmask(access.call);
}

} // namespace lanewise
