#include "compiler/cpu/item/launch_values.h"

#include "abi/cpu_launch.h"
#include "compiler/cpu/common/counted_loop.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// In the order of KernelEntry.
enum EntryParameter : uint8_t { kArguments, kContext, kScratch, kFirstGroup, kEndGroup };

constexpr StringLiteral kScratchAttribute = "lanewise.scratch";

std::optional<size_t> contextOffset(ImplicitValue value) {
  switch (value) {
  case ImplicitValue::EnqueuedLocalSize:
    return offsetof(LaunchContext, localSize);
  case ImplicitValue::GlobalSize:
    return offsetof(LaunchContext, globalSize);
  case ImplicitValue::GlobalOffset:
    return offsetof(LaunchContext, globalOffset);
  case ImplicitValue::GroupCount:
    return offsetof(LaunchContext, groupCount);
  case ImplicitValue::StageInOrigin:
    return offsetof(LaunchContext, stageInOrigin);
  case ImplicitValue::StageInSize:
    return offsetof(LaunchContext, stageInSize);
  case ImplicitValue::WorkDimensions:
    return offsetof(LaunchContext, workDimensions);
  case ImplicitValue::SyncBuffer:
    return offsetof(LaunchContext, syncBuffer);
  case ImplicitValue::RuntimeCalls:
    return offsetof(LaunchContext, runtimeCalls);
  case ImplicitValue::ProgramVariables:
    return offsetof(LaunchContext, programVariables);
  case ImplicitValue::CheckState:
    return offsetof(LaunchContext, checkState);
  default:
    return std::nullopt;
  }
}

} // namespace

LaunchValues::LaunchValues(const ItemFunction &item, const KernelManifest &manifest,
                           IRBuilderBase &builder)
    : item_(item), builder_(builder) {
  Type *pointer = builder.getPtrTy();
  Type *number = builder.getInt64Ty();
  entry_ = Function::Create(
      FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer, number, number}, false),
      GlobalValue::ExternalLinkage, kEntrySymbol, item.function->getParent());
  entry_->addFnAttrs(
      AttrBuilder(builder.getContext(), item.function->getAttributes().getFnAttrs()));
  markAsScratch(*entry_->getArg(kScratch));
  entry_->addParamAttr(kScratch,
                       Attribute::getWithAlignment(builder.getContext(), Align(kLaunchAlignment)));
  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "entry", entry_));

  for (const auto [index, input] : enumerate(item.inputs)) {
    Type *type = item.input(index)->getType();
    Value *value = nullptr;
    if (input.kind == Input::Kind::Argument)
      value = readArgument(manifest.arguments[input.index], type);
    else if (input.kind == Input::Kind::Implicit)
      value = readImplicit(input.query, type);
    else if (input.kind == Input::Kind::Scratch)
      value = inScratch(builder.getInt64(input.index), type);
    values_.push_back(value);
  }
}

void markAsScratch(llvm::Argument &parameter) {
  parameter.addAttr(Attribute::get(parameter.getContext(), kScratchAttribute));
}

bool isScratch(const llvm::Argument &parameter) {
  return parameter.hasAttribute(kScratchAttribute);
}

Value *LaunchValues::scratch() const { return entry_->getArg(kScratch); }

Value *LaunchValues::inScratch(Value *offset, Type *type) {
  return builder_.CreateAddrSpaceCast(
      builder_.CreateInBoundsGEP(builder_.getInt8Ty(), scratch(), offset), type);
}

Value *LaunchValues::readContext(size_t offset, Type *type) {
  return builder_.CreateLoad(type, builder_.CreateConstInBoundsGEP1_64(
                                       builder_.getInt8Ty(), entry_->getArg(kContext), offset));
}

Value *LaunchValues::readImplicit(ImplicitQuery query, Type *type) {
  const std::optional<size_t> offset = contextOffset(query.value);
  return offset ? readContext(*offset + query.dimension * sizeof(uint64_t), type) : nullptr;
}

Value *LaunchValues::readArgument(const Argument &argument, Type *type) {
  Value *address = builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(),
                                                       entry_->getArg(kArguments), argument.offset);
  if (argument.kind == ArgumentKind::Struct && type->isPointerTy())
    return builder_.CreateAddrSpaceCast(address, type);
  if (argument.kind == ArgumentKind::LocalPointer)
    return inScratch(builder_.CreateLoad(builder_.getInt64Ty(), address), type);
  return builder_.CreateAlignedLoad(type, address, Align(argument.alignment));
}

void LaunchValues::enterGroup(const Triple &id, const Triple &enqueued, const Triple &global) {
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    origin_[dimension] = builder_.CreateNUWMul(id[dimension], enqueued[dimension]);
    localSize_[dimension] = item_.geometry.localSize
                                ? item_.emitLocalSize(dimension)
                                : builder_.CreateBinaryIntrinsic(
                                      Intrinsic::umin, enqueued[dimension],
                                      builder_.CreateSub(global[dimension], origin_[dimension]));
  }
  for (const auto [input, value] : zip(item_.inputs, values_)) {
    if (input.kind == Input::Kind::Implicit && input.query.value == ImplicitValue::GroupId)
      value = id[input.query.dimension];
    if (input.kind == Input::Kind::Implicit && input.query.value == ImplicitValue::LocalSize)
      value = localSize_[input.query.dimension];
  }
}

GroupRange LaunchValues::groups() const {
  return {entry_->getArg(kFirstGroup), entry_->getArg(kEndGroup)};
}

void LaunchValues::forEachPiece(uint64_t items, function_ref<void(GroupRange)> body) {
  Value *count = builder_.getInt64(items);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    count = builder_.CreateUDiv(
        count, readImplicit({ImplicitValue::EnqueuedLocalSize, dimension}, count->getType()));
  count = builder_.CreateBinaryIntrinsic(Intrinsic::umax, count, builder_.getInt64(1));
  const GroupRange all = groups();
  emitCountedLoop(
      builder_, all.first, [&] { return all.end; }, count,
      [&](Value *first) {
        body({first, builder_.CreateBinaryIntrinsic(Intrinsic::umin,
                                                    builder_.CreateAdd(first, count), all.end)});
      });
}

void LaunchValues::forEachGroup(GroupRange range, function_ref<void()> body) {
  Type *idType = item_.idType();
  Triple count{};
  Triple enqueued{};
  Triple global{};
  Triple first{};
  Value *rest = range.first;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    Value *groups = readImplicit({ImplicitValue::GroupCount, dimension}, builder_.getInt64Ty());
    count[dimension] = builder_.CreateTrunc(groups, idType);
    enqueued[dimension] = readImplicit({ImplicitValue::EnqueuedLocalSize, dimension}, idType);
    global[dimension] = readImplicit({ImplicitValue::GlobalSize, dimension}, idType);
    first[dimension] =
        builder_.CreateTrunc(dimension < 2 ? builder_.CreateURem(rest, groups) : rest, idType);
    rest = builder_.CreateUDiv(rest, groups);
  }

  BasicBlock *before = builder_.GetInsertBlock();
  auto *loop = BasicBlock::Create(builder_.getContext(), "group", entry_);
  Value *groups = builder_.CreateSub(range.end, range.first);
  builder_.CreateBr(loop);
  builder_.SetInsertPoint(loop);
  PHINode *left = builder_.CreatePHI(groups->getType(), 2);
  Triple id{};
  for (Value *&phi : id)
    phi = builder_.CreatePHI(idType, 2);
  enterGroup(id, enqueued, global);
  stepSize_ = localSize_;
  Value *taken = builder_.getInt64(1);
  if (item_.geometry.traversal == Traversal::Strips) {
    Value *inRow = builder_.CreateZExt(builder_.CreateSub(count[0], id[0]), left->getType());
    taken = builder_.CreateBinaryIntrinsic(Intrinsic::umin, left, inRow);
    stepSize_[0] = builder_.CreateNUWMul(builder_.CreateTrunc(taken, idType), localSize_[0]);
  }
  body();

  Value *carry = builder_.CreateTrunc(taken, idType);
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    Value *next = builder_.CreateAdd(id[dimension], carry);
    Value *wraps = builder_.CreateICmpEQ(next, count[dimension]);
    carry = builder_.CreateZExt(wraps, idType);
    auto *phi = cast<PHINode>(id[dimension]);
    phi->addIncoming(first[dimension], before);
    phi->addIncoming(builder_.CreateSelect(wraps, ConstantInt::get(idType, 0), next),
                     builder_.GetInsertBlock());
  }
  Value *stillLeft = builder_.CreateSub(left, taken);
  left->addIncoming(groups, before);
  left->addIncoming(stillLeft, builder_.GetInsertBlock());
  auto *done = BasicBlock::Create(builder_.getContext(), "done", entry_);
  builder_.CreateCondBr(builder_.CreateIsNull(stillLeft), done, loop);
  builder_.SetInsertPoint(done);
}

} // namespace lanewise::cpu
