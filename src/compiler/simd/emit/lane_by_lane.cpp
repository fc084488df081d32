#include "compiler/simd/emit/lane_by_lane.h"

#include "compiler/simd/emit/indexed_address.h"
#include "compiler/support/tally.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::simd {
namespace {

const Tally kLaneByLane("lane-by-lane");

/// A widened value on the stack, where a loop can index its lanes. Volatile accesses keep it there,
/// because extracting a lane from a register costs more than loading it.
class LaneArray {
public:
  LaneArray(Emitter &emitter, Type *type) : builder_(&emitter.builder), type_(type) {
    for (unsigned index = 0; index < memberCount(type); ++index)
      members_.emplace_back(emitter, memberType(type, index));
    if (!members_.empty())
      return;
    // Vectors of odd-sized integers are packed in memory.
    stored_ = type->isIntegerTy()
                  ? builder_->getIntNTy(std::max<uint64_t>(8, PowerOf2Ceil(baseBits(type))))
                  : type;
    storage_ = emitter.newVariable(emitter.widenType(stored_));
    whole_ = emitter.widenType(type);
  }

  void storeAll(Value *widened) {
    for (auto [index, member] : enumerate(members_))
      member.storeAll(builder_->CreateExtractValue(widened, index));
    if (storage_)
      builder_->CreateStore(builder_->CreateZExt(widened, storage_->getAllocatedType()), storage_,
                            true);
  }

  Value *loadAll(Type *widenedType) {
    if (storage_)
      return builder_->CreateTrunc(builder_->CreateLoad(storage_->getAllocatedType(), storage_),
                                   whole_);
    Value *whole = PoisonValue::get(widenedType);
    for (auto [index, member] : enumerate(members_))
      whole =
          builder_->CreateInsertValue(whole, member.loadAll(memberType(widenedType, index)), index);
    return whole;
  }

  void store(Value *lane, Value *scalar) {
    for (auto [index, member] : enumerate(members_))
      member.store(lane, extractMember(*builder_, scalar, index));
    if (storage_)
      builder_->CreateStore(builder_->CreateZExt(scalar, stored_), addressOf(lane));
  }

  Value *load(Value *lane) {
    if (storage_)
      return builder_->CreateTrunc(builder_->CreateLoad(stored_, addressOf(lane), true), type_);
    Value *whole = PoisonValue::get(type_);
    for (auto [index, member] : enumerate(members_))
      whole = insertMember(*builder_, whole, member.load(lane), index);
    return whole;
  }

private:
  Value *addressOf(Value *lane) { return builder_->CreateGEP(stored_, storage_, lane); }

  IRBuilder<> *builder_;
  Type *type_;
  std::vector<LaneArray> members_;
  Type *stored_ = nullptr;
  Type *whole_ = nullptr;
  AllocaInst *storage_ = nullptr;
};

using LaneReader = std::function<Value *(Value *lane)>;

LaneReader spill(Emitter &emitter, Type *type, Value *widened) {
  LaneArray array(emitter, type);
  array.storeAll(widened);
  return [array](Value *lane) mutable { return array.load(lane); };
}

LaneReader readerOf(Emitter &emitter, Value *operand, unsigned part) {
  if (emitter.shapeOf(operand).isUniform())
    return [same = emitter.base(operand, part)](Value *) { return same; };
  if (const auto address = indexedAddress(emitter, operand, part))
    return [&emitter, address = *address,
            index = spill(emitter, emitter.builder.getInt32Ty(), address->indices)](Value *lane) {
      return address.at(emitter.builder, index(lane));
    };
  return spill(emitter, operand->getType(), emitter.vector(operand, part));
}

void forEachLaneOn(Emitter &emitter, Value *lanes, function_ref<void(Value *lane)> body) {
  IRBuilder<> &builder = emitter.builder;
  Value *all = builder.CreateZExt(emitter.bitsOf(lanes), builder.getInt64Ty());
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *loop = emitter.newBlock("lane");
  BasicBlock *after = emitter.newBlock("lanes.done");
  builder.CreateCondBr(builder.CreateIsNotNull(all), loop, after);

  builder.SetInsertPoint(loop);
  PHINode *left = builder.CreatePHI(all->getType(), 2);
  body(builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue()));
  Value *rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(all, before);
  left->addIncoming(rest, loop);
  builder.CreateCondBr(builder.CreateIsNotNull(rest), loop, after);
  builder.SetInsertPoint(after);
}

} // namespace

Value *runLaneByLane(Emitter &emitter, Instruction &instruction, unsigned part) {
  kLaneByLane.add();

  SmallVector<LaneReader> operands;
  for (Value *operand : instruction.operands())
    operands.push_back(readerOf(emitter, operand, part));
  std::optional<LaneArray> results;
  if (!instruction.use_empty())
    results.emplace(emitter, instruction.getType());

  const PartAxes axes = emitter.shapeOf(&instruction).axes;
  const auto runLane = [&](Value *lane) {
    Instruction *copy = instruction.clone();
    for (auto [use, read] : zip(copy->operands(), operands))
      use.set(read(lane));
    emitter.builder.Insert(copy);
    if (results)
      results->store(lane, copy);
  };
  Value *lanes = emitter.maskOf(part, axes);
  if (emitter.isFull(lanes) && instruction.isAtomic())
    for (unsigned lane = 0; lane < emitter.chunk.lanes; ++lane)
      runLane(emitter.builder.getInt64(lane));
  else
    forEachLaneOn(emitter, lanes, runLane);
  return results ? results->loadAll(emitter.widenType(instruction.getType())) : nullptr;
}

} // namespace lanewise::simd
