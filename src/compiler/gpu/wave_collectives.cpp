// A work-group reduction or scan takes three steps:
//   1. each wave scans its own values in registers;
//   2. its last lane writes the wave's total to the wave's slot of the scratch memory;
//   3. after a barrier, every work-item combines the slots that it needs, in order.
// The scan is Hillis and Steele's within a row of lanes, and Sklansky's between rows. In both, data
// only moves to higher lanes, so a short last wave needs no padding with identities.
#include "compiler/gpu/wave_collectives.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/work_item_functions.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral kScratchQuery = "lanewise.group_scratch";
constexpr unsigned kSlotBytes = 8;
constexpr unsigned kWordBits = 32;

class CollectiveBody {
public:
  CollectiveBody(Function &function, Collective collective, const Wave &wave)
      : function_(function), collective_(collective), wave_(wave), type_(function.getReturnType()),
        builder_(BasicBlock::Create(function.getContext(), "", &function)) {}

  void emit() {
    Instruction *end = builder_.CreateUnreachable();
    builder_.SetInsertPoint(end);
    locate();
    if (collective_.kind == CollectiveKind::Barrier) {
      wave_.emitBarrier(builder_, position_, collective_.scope);
      builder_.CreateRetVoid();
    } else {
      builder_.CreateRet(collective_.scope == CollectiveScope::SubGroup ? withinWave()
                                                                        : withinGroup());
    }
    end->eraseFromParent();
  }

private:
  struct Scan {
    Value *inclusive;
    Value *exclusive;
  };

  Value *operand(unsigned index) const { return function_.getArg(index); }
  Value *identity() const { return identityOf(collective_.combiner, type_); }
  Value *combine(Value *left, Value *right) {
    return emitCombine(builder_, collective_.combiner, left, right);
  }
  Value *lastLane() { return builder_.CreateSub(position_.laneCount, builder_.getInt32(1)); }
  void groupBarrier() { wave_.emitBarrier(builder_, position_, CollectiveScope::WorkGroup); }

  void locate() {
    item_ = emitLocalLinearId(builder_);
    Value *itemCount = emitGroupVolume(builder_);
    Value *width = builder_.getInt32(wave_.width());
    waveIndex_ = builder_.CreateUDiv(item_, width);
    waveCount_ = builder_.CreateUDiv(
        builder_.CreateNUWAdd(itemCount, builder_.getInt32(wave_.width() - 1)), width);
    // Written so that it folds to the width for a group size that is a known multiple of it.
    Value *isShort =
        builder_.CreateAnd(builder_.CreateICmpEQ(waveIndex_, builder_.CreateUDiv(itemCount, width)),
                           builder_.CreateIsNotNull(builder_.CreateURem(itemCount, width)));
    position_ = {builder_.CreateURem(item_, width),
                 builder_.CreateSelect(isShort, builder_.CreateURem(itemCount, width), width)};
  }

  /// Moves a value between lanes one word at a time.
  Value *exchange(Value *value, function_ref<Value *(Value *word)> move) {
    const unsigned bits = type_->getPrimitiveSizeInBits();
    const unsigned wordCount = divideCeil(bits, kWordBits);
    Type *padded = builder_.getIntNTy(wordCount * kWordBits);
    Value *words = builder_.CreateBitCast(
        builder_.CreateZExt(builder_.CreateBitCast(value, builder_.getIntNTy(bits)), padded),
        FixedVectorType::get(builder_.getInt32Ty(), wordCount));
    for (unsigned index = 0; index < wordCount; ++index)
      words = builder_.CreateInsertElement(words, move(builder_.CreateExtractElement(words, index)),
                                           index);
    return builder_.CreateBitCast(
        builder_.CreateTrunc(builder_.CreateBitCast(words, padded), builder_.getIntNTy(bits)),
        type_);
  }

  Value *broadcastInWave(Value *value, Value *source) {
    return exchange(
        value, [&](Value *word) { return wave_.emitBroadcast(builder_, position_, word, source); });
  }

  Scan scanWave() {
    Scan scan{operand(0), identity()};
    for (unsigned distance = 1; distance < wave_.width(); distance *= 2) {
      Value *below = exchange(scan.inclusive, [&](Value *word) {
        return wave_.emitReadBelow(builder_, position_, word, distance);
      });
      const unsigned run = std::max(wave_.rowWidth(), 2 * distance);
      Value *hasBelow = builder_.CreateICmpUGE(builder_.CreateAnd(position_.lane, run - 1),
                                               builder_.getInt32(distance));
      for (Value **sum : {&scan.inclusive, &scan.exclusive})
        *sum = builder_.CreateSelect(hasBelow, combine(below, *sum), *sum);
    }
    return scan;
  }

  Value *withinWave() {
    switch (collective_.kind) {
    case CollectiveKind::Reduce:
      return broadcastInWave(scanWave().inclusive, lastLane());
    case CollectiveKind::ScanInclusive:
      return scanWave().inclusive;
    case CollectiveKind::ScanExclusive:
      return scanWave().exclusive;
    case CollectiveKind::Broadcast:
      return broadcastInWave(operand(0), operand(1));
    default:
      return exchange(operand(0),
                      [&](Value *word) { return wave_.emitShuffle(builder_, word, operand(1)); });
    }
  }

  Value *slot(Value *index) {
    Module &module = *function_.getParent();
    FunctionCallee scratch =
        module.getOrInsertFunction(kScratchQuery, pointerType(module, AddressSpace::Local));
    auto *declaration = cast<Function>(scratch.getCallee());
    declaration->setDoesNotAccessMemory();
    declaration->setDoesNotThrow();
    declaration->setWillReturn();
    return builder_.CreateInBoundsGEP(type_, builder_.CreateCall(scratch), index);
  }

  /// The first barrier waits for the readers of the previous collective.
  void publish(Value *isWriter, Value *value, Value *index) {
    groupBarrier();
    Instruction *next = &*builder_.GetInsertPoint();
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(isWriter, next, /*Unreachable=*/false));
    builder_.CreateStore(value, slot(index));
    builder_.SetInsertPoint(next);
    groupBarrier();
  }

  MDNode *withoutRunTimeUnrolling() const {
    LLVMContext &context = function_.getContext();
    return makePostTransformationMetadata(
        context, nullptr, {},
        MDNode::get(context, MDString::get(context, "llvm.loop.unroll.runtime.disable")));
  }

  /// The loop visits every wave, so that a known group size unrolls it.
  Value *combineSlotsBelow(Value *limit) {
    Instruction *next = &*builder_.GetInsertPoint();
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(waveCount_, next->getIterator());
    BasicBlock *loop = body->getParent();
    builder_.SetInsertPoint(loop, loop->begin());
    PHINode *before = builder_.CreatePHI(type_, 2);
    builder_.SetInsertPoint(body);
    Value *after =
        builder_.CreateSelect(builder_.CreateICmpULT(index, limit),
                              combine(before, builder_.CreateLoad(type_, slot(index))), before);
    for (BasicBlock *from : predecessors(loop))
      before->addIncoming(from == loop ? after : identity(), from);
    loop->getTerminator()->setMetadata(LLVMContext::MD_loop, withoutRunTimeUnrolling());
    builder_.SetInsertPoint(next);
    return after;
  }

  Value *withinGroup() {
    if (collective_.kind == CollectiveKind::Broadcast) {
      publish(builder_.CreateICmpEQ(item_, operand(1)), operand(0), builder_.getInt32(0));
      return builder_.CreateLoad(type_, slot(builder_.getInt32(0)));
    }
    const Scan scan = scanWave();
    publish(builder_.CreateICmpEQ(position_.lane, lastLane()), scan.inclusive, waveIndex_);
    if (collective_.kind == CollectiveKind::Reduce)
      return combineSlotsBelow(waveCount_);
    return combine(combineSlotsBelow(waveIndex_), collective_.kind == CollectiveKind::ScanInclusive
                                                      ? scan.inclusive
                                                      : scan.exclusive);
  }

  Function &function_;
  Collective collective_;
  const Wave &wave_;
  Type *type_;
  IRBuilder<> builder_;
  Value *item_ = nullptr;
  Value *waveIndex_ = nullptr;
  Value *waveCount_ = nullptr;
  WavePosition position_{};
};

} // namespace

void defineCollectives(Module &module, const Wave &wave) {
  for (Function &function : module) {
    const auto collective =
        function.use_empty() ? std::nullopt : asCollective(*function.user_back());
    if (!collective || !function.isDeclaration() || collective->kind == CollectiveKind::Ballot)
      continue;
    // The declaration's attributes describe the operation, and not a body that uses memory.
    function.setAttributes({});
    function.setConvergent();
    function.addFnAttr(Attribute::AlwaysInline);
    function.setLinkage(GlobalValue::InternalLinkage);
    CollectiveBody(function, *collective, wave).emit();
  }
}

bool isScratchQuery(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName() == kScratchQuery;
}

void reserveScratch(Function &kernel, unsigned maxWaves) {
  Module &module = *kernel.getParent();
  GlobalVariable *scratch = nullptr;
  for (Instruction &query : make_early_inc_range(instructions(kernel))) {
    if (!isScratchQuery(query))
      continue;
    if (!scratch) {
      Type *type = ArrayType::get(Type::getIntNTy(module.getContext(), 8 * kSlotBytes), maxWaves);
      scratch = new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                   UndefValue::get(type), kernel.getName() + ".group_scratch",
                                   nullptr, GlobalValue::NotThreadLocal,
                                   addressSpaceNumber(module, AddressSpace::Local));
      scratch->setAlignment(Align(kSlotBytes));
    }
    query.replaceAllUsesWith(scratch);
    query.eraseFromParent();
  }
}

} // namespace lanewise
