#include "compiler/nvptx/ptx_entry.h"

#include "abi/cpu_launch.h"
#include "compiler/gpu/argument_block.h"
#include "compiler/gpu/implicit_resolver.h"
#include "compiler/gpu/signature.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/nvptx/ptx_wave.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

using namespace Intrinsic;

class PtxResolver final : public ImplicitResolver {
public:
  PtxResolver(Function &kernel, KernelManifest &manifest, const VariantKey &facts)
      : ImplicitResolver(kernel, manifest, PtxWave::kWidth), facts_(facts),
        observesGroups_(manifest.observesGroups) {}

private:
  void exitIf(Value *isSurplus) {
    Instruction *next = &*builder().GetInsertPoint();
    ReplaceInstWithInst(SplitBlockAndInsertIfThen(isSurplus, next, /*Unreachable=*/true),
                        ReturnInst::Create(builder().getContext()));
    builder().SetInsertPoint(next);
  }

  /// The global id less the offset.
  Value *position(unsigned dimension) {
    IRBuilderBase &build = builder();
    const auto part = [&](ImplicitValue value) {
      return facts_.smallIds ? narrow(value, dimension) : get(value, dimension);
    };
    Value *start = build.CreateMul(part(ImplicitValue::GroupId),
                                   part(ImplicitValue::EnqueuedLocalSize), "", true, true);
    return build.CreateZExt(build.CreateAdd(start, part(ImplicitValue::LocalId), "", true, true),
                            build.getInt64Ty(), "", facts_.smallIds);
  }

  bool keepsThreadIds() const { return hasUniformGroups() || !observesGroups_; }

  Value *threadId(unsigned dimension) {
    return readRegister(
        {ImplicitValue::LocalId, dimension},
        {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z}, "%tid");
  }

  Value *narrow(ImplicitValue value, unsigned dimension) {
    return builder().CreateTrunc(get(value, dimension), builder().getInt32Ty());
  }

  /// CUDA launches only whole blocks. In a partial group the first threads become its work-items,
  /// so that they fill whole warps, and the other threads exit.
  void begin() override {
    if (hasUniformGroups())
      return;
    IRBuilderBase &build = builder();
    if (!observesGroups_) {
      Value *isSurplus = build.getFalse();
      for (const unsigned dimension : {0, 1, 2})
        isSurplus = build.CreateOr(
            build.CreateICmpUGE(position(dimension), get(ImplicitValue::GlobalSize, dimension)),
            isSurplus);
      return exitIf(isSurplus);
    }
    std::array<Value *, 3> sizes;
    Value *thread = build.getInt32(0);
    Value *isPartial = build.getFalse();
    for (const unsigned dimension : {2, 1, 0}) {
      Value *enqueued = narrow(ImplicitValue::EnqueuedLocalSize, dimension);
      sizes[dimension] = narrow(ImplicitValue::LocalSize, dimension);
      localIds_[dimension] = threadId(dimension);
      thread = build.CreateAdd(build.CreateMul(thread, enqueued), localIds_[dimension]);
      isPartial = build.CreateOr(build.CreateICmpNE(sizes[dimension], enqueued), isPartial);
    }

    Instruction *next = &*build.GetInsertPoint();
    BasicBlock *fullGroup = build.GetInsertBlock();
    Instruction *partialEnd = SplitBlockAndInsertIfThen(isPartial, next, /*Unreachable=*/false);
    build.SetInsertPoint(partialEnd);
    Value *row = build.CreateUDiv(thread, sizes[0]);
    const std::array partialIds{build.CreateURem(thread, sizes[0]), build.CreateURem(row, sizes[1]),
                                build.CreateUDiv(row, sizes[1])};
    exitIf(build.CreateICmpUGE(partialIds[2], sizes[2]));

    build.SetInsertPoint(next);
    for (auto [id, partialId] : zip(localIds_, partialIds)) {
      PHINode *merged = build.CreatePHI(id->getType(), 2);
      merged->addIncoming(id, fullGroup);
      merged->addIncoming(partialId, partialEnd->getParent());
      id = merged;
    }
  }

  Value *read(ImplicitQuery query) override {
    switch (query.value) {
    case ImplicitValue::LocalId:
      return keepsThreadIds() ? threadId(query.dimension) : localIds_[query.dimension];
    case ImplicitValue::GroupId: {
      Value *id = readRegister(
          query,
          {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z},
          "%ctaid");
      return facts_.isSplit ? builder().CreateAdd(builder().CreateZExt(id, builder().getInt64Ty()),
                                                  get(ImplicitValue::FirstGroup, query.dimension))
                            : id;
    }
    case ImplicitValue::GlobalOffset:
      return facts_.zeroOffset ? builder().getInt32(0) : nullptr;
    case ImplicitValue::GlobalId:
      return builder().CreateAdd(position(query.dimension),
                                 get(ImplicitValue::GlobalOffset, query.dimension));
    case ImplicitValue::EnqueuedLocalSize:
      return readRegister(
          query, {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z},
          "%ntid");
    case ImplicitValue::GroupCount:
      if (facts_.isSplit)
        return nullptr;
      return readRegister(
          query,
          {nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z},
          "%nctaid");
    case ImplicitValue::GlobalSize: {
      if (!hasUniformGroups())
        return nullptr;
      Value *groups = get(ImplicitValue::GroupCount, query.dimension);
      return builder().CreateNUWMul(groups, get(ImplicitValue::EnqueuedLocalSize, query.dimension));
    }
    default:
      return nullptr;
    }
  }

  const VariantKey &facts_;
  bool observesGroups_;
  std::array<Value *, 3> localIds_{};
};

GlobalVariable *dynamicSharedMemory(Module &module) {
  constexpr StringLiteral kName = "lanewise$local_arguments";
  if (GlobalVariable *existing = module.getNamedGlobal(kName))
    return existing;
  auto *memory = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0),
                                    /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr,
                                    kName, nullptr, GlobalValue::NotThreadLocal,
                                    addressSpaceNumber(module, AddressSpace::Local));
  memory->setAlignment(Align(kLaunchAlignment));
  return memory;
}

/// CUDA gives a launch one block of dynamic shared memory, so a local argument is an offset in it.
Function &passLocalPointersAsOffsets(Function &kernel) {
  Module &module = *kernel.getParent();
  SmallVector<Type *> types(kernel.getFunctionType()->params());
  for (const auto [index, type] : enumerate(types))
    if (type == pointerType(module, AddressSpace::Local)) {
      type = Type::getInt32Ty(kernel.getContext());
      kernel.setAttributes(kernel.getAttributes().removeParamAttributes(type->getContext(), index));
    }
  return changeSignature(
      kernel, FunctionType::get(kernel.getReturnType(), types, false),
      [&](IRBuilderBase &builder, llvm::Argument &old, llvm::Argument &now) -> Value * {
        if (old.getType() == now.getType())
          return &now;
        return builder.CreatePtrAdd(dynamicSharedMemory(module),
                                    builder.CreateZExt(&now, sizeType(module)));
      });
}

} // namespace

void makePtxEntry(Function &kernel, KernelManifest &manifest, const VariantKey &facts) {
  // Otherwise the limit depends on the registers, which NVIDIA's driver allots.
  if (const auto &size = manifest.attributes.requiredGroupSize)
    kernel.addFnAttr("nvvm.reqntid",
                     formatv("{0},{1},{2}", (*size)[0], (*size)[1], (*size)[2]).str());
  else
    manifest.gpu->maxGroupItems.reset();
  Function &entry = passLocalPointersAsOffsets(kernel);
  PtxResolver(entry, manifest, facts).resolve();
  layOutArgumentBlock(entry, manifest, 0);
}

} // namespace lanewise
