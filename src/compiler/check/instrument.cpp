#include "compiler/check/instrument.h"

#include "compiler/check/access_margins.h"
#include "compiler/check/access_roles.h"
#include "compiler/check/barrier_checks.h"
#include "compiler/check/bounds.h"
#include "compiler/check/divergence.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetFolder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace lanewise::check;

namespace lanewise {
namespace {

struct Access {
  Instruction *instruction;
  Use *pointer;
  CheckSite::Kind kind;
  Value *bytes;
  Bounds bounds{};

  Value *limit() const {
    return kind == CheckSite::Kind::Read ? bounds.readableBytes : bounds.writableBytes;
  }
};

SmallVector<Access, 2> accessesOf(Instruction &instruction) {
  using enum CheckSite::Kind;
  const auto access = [&](unsigned operand, CheckSite::Kind kind, Type *type) {
    return Access{&instruction, &instruction.getOperandUse(operand), kind,
                  ConstantInt::get(Type::getInt64Ty(instruction.getContext()),
                                   instruction.getDataLayout().getTypeStoreSize(type))};
  };
  if (isa<LoadInst>(instruction))
    return {access(0, Read, instruction.getType())};
  if (isa<StoreInst>(instruction))
    return {access(1, Write, instruction.getOperand(0)->getType())};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return {access(0, Atomic, instruction.getOperand(1)->getType())};
  SmallVector<Access, 2> accesses;
  if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
    accesses.push_back({copy, &copy->getRawSourceUse(), Read, copy->getLength()});
  if (auto *fill = dyn_cast<MemIntrinsic>(&instruction))
    accesses.push_back({fill, &fill->getRawDestUse(), Write, fill->getLength()});
  return accesses;
}

std::vector<Access> accessesOf(Function &kernel) {
  std::vector<Access> accesses;
  for (Instruction &instruction : instructions(kernel))
    append_range(accesses, accessesOf(instruction));
  return accesses;
}

/// SROA deletes an access at a constant offset outside its array, and so would hide the fault.
void hideConstantOverruns(Function &kernel) {
  const DataLayout &layout = kernel.getDataLayout();
  for (const Access &access : accessesOf(kernel)) {
    APInt offset(64, 0);
    Value *base = access.pointer->get()->stripAndAccumulateConstantOffsets(layout, offset, true);
    const auto *array = dyn_cast<AllocaInst>(base);
    const auto *bytes = dyn_cast<ConstantInt>(access.bytes);
    if (!array || !bytes || !array->isStaticAlloca() ||
        offset.uadd_sat(bytes->getValue().zext(64)).ule(*array->getAllocationSize(layout)))
      continue;
    IRBuilder<> builder(access.instruction);
    Value *hidden = builder.CreatePtrAdd(base, builder.CreateFreeze(builder.getInt(offset)));
    access.pointer->set(builder.CreateAddrSpaceCast(hidden, access.pointer->get()->getType()));
  }
}

/// Leaves one function, whose pointers are in registers wherever they can be.
void flatten(Function &kernel) {
  inlineCallees(kernel);
  runLlvmPasses(kernel, "mem2reg", nullptr);
  hideConstantOverruns(kernel);
  runLlvmPasses(kernel, "sroa<preserve-cfg>", nullptr);
  EliminateUnreachableBlocks(kernel);
}

bool dependsOnMemory(Value &condition) {
  SetVector<Value *> inputs;
  inputs.insert(&condition);
  for (size_t index = 0; index < inputs.size(); ++index) {
    if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(inputs[index]))
      return true;
    if (auto *instruction = dyn_cast<Instruction>(inputs[index]))
      inputs.insert_range(instruction->operands());
  }
  return false;
}

/// An access that is refused yields zero, so a loop that searches memory, or waits on it, might
/// never end. Returns the tests for a fault.
SmallVector<Value *> endLoopsAfterFault(const CheckContext &context) {
  const DominatorTree dominators(context.kernel);
  const LoopInfo loops(dominators);
  SmallVector<std::pair<BranchInst *, bool>> exits;
  for (BasicBlock &block : context.kernel) {
    const Loop *loop = loops.getLoopFor(&block);
    auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (loop && branch && branch->isConditional() && loop->isLoopExiting(&block) &&
        dependsOnMemory(*branch->getCondition()))
      exits.emplace_back(branch, loop->contains(branch->getSuccessor(0)));
  }
  SmallVector<Value *> tests;
  for (const auto [branch, staysIfTrue] : exits) {
    IRBuilder<> builder(branch);
    Value *hasFailed = builder.CreateIsNotNull(
        context.loadState(builder, builder.getInt32Ty(), offsetof(CheckState, hasFailed)));
    branch->setCondition(
        builder.CreateSelect(hasFailed, builder.getInt1(!staysIfTrue), branch->getCondition()));
    tests.push_back(hasFailed);
  }
  return tests;
}

bool isPlainlyInside(const Access &access) {
  const auto *offset = dyn_cast<ConstantInt>(access.bounds.offset);
  const auto *bytes = dyn_cast<ConstantInt>(access.bytes);
  const auto *limit = dyn_cast<ConstantInt>(access.limit());
  return offset && bytes && limit &&
         SaturatingAdd(offset->getZExtValue(), bytes->getZExtValue()) <= limit->getZExtValue();
}

AccessExtent extentOf(const Access &access) {
  return {access.instruction->getParent(), access.bounds.offset, access.bytes, access.limit()};
}

/// Makes the access only if it lies within its object.
void guard(const CheckContext &context, const Access &access, Value *site) {
  Instruction &instruction = *access.instruction;
  const Bounds &bounds = access.bounds;
  IRBuilder<TargetFolder> builder(instruction.getContext(),
                                  TargetFolder(instruction.getDataLayout()));
  builder.SetInsertPoint(&instruction);
  Value *bytes = builder.CreateZExt(access.bytes, builder.getInt64Ty());
  Value *room = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, access.limit(),
                                              builder.CreateSub(bytes, builder.getInt64(1)));
  Value *isAllowed =
      builder.CreateOr(builder.CreateICmpULT(bounds.offset, room), builder.CreateIsNull(bytes));

  Instruction *afterAccess = nullptr;
  Instruction *afterReport = nullptr;
  SplitBlockAndInsertIfThenElse(isAllowed, instruction.getIterator(), &afterAccess, &afterReport,
                                MDBuilder(builder.getContext()).createLikelyBranchWeights());
  if (!instruction.use_empty()) {
    PHINode *result = PHINode::Create(instruction.getType(), 2, "", instruction.getIterator());
    instruction.replaceAllUsesWith(result);
    result->addIncoming(&instruction, afterAccess->getParent());
    result->addIncoming(Constant::getNullValue(result->getType()), afterReport->getParent());
  }
  instruction.moveBefore(afterAccess->getIterator());
  builder.SetInsertPoint(afterReport);
  context.emitCall(builder, offsetof(CheckState, reportFault),
                   {site, bounds.object, bounds.offset, bytes});
}

/// Equal values give equal digests. So do all values that this cannot see into.
Value *digestOfWritten(IRBuilderBase &builder, Instruction &instruction) {
  Value *digest = builder.getInt64(0);
  Value *value = isa<StoreInst>(instruction) ? instruction.getOperand(0) : nullptr;
  if (!value || !(value->getType()->isIntOrIntVectorTy() || value->getType()->isFPOrFPVectorTy()))
    return digest;
  const auto *vector = dyn_cast<FixedVectorType>(value->getType());
  // The fourth element is padding if the vector is really one of three.
  const auto *widening = dyn_cast<ShuffleVectorInst>(value);
  for (unsigned index = 0; index < (vector ? vector->getNumElements() : 1); ++index) {
    if (widening && widening->increasesLength() && index == 3)
      continue;
    Value *element = vector ? builder.CreateExtractElement(value, index) : value;
    element =
        builder.CreateBitCast(element, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
    digest = builder.CreateAdd(builder.CreateMul(digest, builder.getInt64(0x9e3779b97f4a7c15)),
                               builder.CreateZExtOrTrunc(element, builder.getInt64Ty()));
  }
  return digest;
}

bool mayBeLocal(const CheckContext &context, const Access &access) {
  return access.bounds.object && context.mayBeLocal(*access.bounds.object);
}

void trackLocalAccesses(CheckContext &context, ArrayRef<Access> accesses,
                        const DenseMap<const Instruction *, uint32_t> &roles) {
  const auto [groupBarriers, subGroupBarriers] = countBarriers(context);
  for (const Access &access : accesses) {
    Instruction &instruction = *access.instruction;
    uint32_t role = roles.lookup(&instruction);
    // A lock in any memory may guard local memory.
    const bool isLocal = mayBeLocal(context, access);
    if (!isLocal && !(role & (AccessRole::kReleases | AccessRole::kAcquires)))
      continue;
    if (access.kind != CheckSite::Kind::Read && !onlyObserves(instruction))
      role |= AccessRole::kWrites;
    IRBuilder<> builder(&instruction);
    context.emitCall(builder, offsetof(CheckState, trackLocalAccess),
                     {context.addSite(access.kind, instruction),
                      isLocal ? access.bounds.object : builder.getInt32(kUnknownObject),
                      isLocal ? access.bounds.offset : builder.getInt64(0),
                      builder.CreateZExt(access.bytes, builder.getInt64Ty())},
                     {digestOfWritten(builder, instruction),
                      builder.CreateLoad(builder.getInt32Ty(), groupBarriers),
                      builder.CreateLoad(builder.getInt32Ty(), subGroupBarriers),
                      builder.getInt32(role)});
  }
}

} // namespace

CheckTable instrumentKernel(Function &kernel, const KernelManifest &manifest,
                            const VariantKey &key) {
  flatten(kernel);
  const SmallVector<CallInst *> barriers = findDivergentBarriers(kernel);
  std::vector<Access> candidates = accessesOf(kernel);
  DenseMap<const Instruction *, uint32_t> roles;
  if (key.check == CheckLevel::Races)
    roles = findAccessRoles(kernel);

  CheckContext context(kernel, manifest);
  const SmallVector<Value *> faultTests = endLoopsAfterFault(context);
  BoundsTracker tracker(context);
  std::vector<Access> accesses;
  for (Access &access : candidates) {
    if (const std::optional<Bounds> bounds = tracker.of(*access.pointer->get())) {
      access.bounds = *bounds;
      accesses.push_back(access);
    }
  }
  const bool tracksRaces =
      key.check == CheckLevel::Races &&
      any_of(accesses, [&](const Access &access) { return mayBeLocal(context, access); });
  if (tracksRaces)
    trackLocalAccesses(context, candidates, roles);
  std::erase_if(accesses, isPlainlyInside);
  if (key.effort == Effort::Quick)
    context.table.ranges = describeMargins(context, map_to_vector(accesses, extentOf));
  for (const auto [number, access] : enumerate(accesses)) {
    // Sites have the same numbers in all variants.
    Value *site = context.addSite(access.kind, *access.instruction);
    if (!binary_search(key.safeAccesses, number))
      guard(context, access, site);
  }
  checkBarriers(context, barriers);
  if (key.safeAccesses.size() == accesses.size() && barriers.empty() && !tracksRaces)
    for (Value *test : faultTests)
      test->replaceAllUsesWith(ConstantInt::getFalse(kernel.getContext()));
  return std::move(context.table);
}

} // namespace lanewise
