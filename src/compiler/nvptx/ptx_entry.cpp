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
  using ImplicitResolver::ImplicitResolver;

private:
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
    Instruction *surplusEnd = SplitBlockAndInsertIfThen(
        build.CreateICmpUGE(partialIds[2], sizes[2]), partialEnd, /*Unreachable=*/true);
    ReplaceInstWithInst(surplusEnd, ReturnInst::Create(build.getContext()));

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
      return hasUniformGroups() ? threadId(query.dimension) : localIds_[query.dimension];
    case ImplicitValue::GroupId:
      return readRegister(
          query,
          {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z},
          "%ctaid");
    case ImplicitValue::EnqueuedLocalSize:
      return readRegister(
          query, {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z},
          "%ntid");
    case ImplicitValue::GroupCount:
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

void makePtxEntry(Function &kernel, KernelManifest &manifest) {
  if (const auto &size = manifest.attributes.requiredGroupSize)
    kernel.addFnAttr("nvvm.reqntid",
                     formatv("{0},{1},{2}", (*size)[0], (*size)[1], (*size)[2]).str());
  Function &entry = passLocalPointersAsOffsets(kernel);
  PtxResolver(entry, manifest, PtxWave::kWidth).resolve();
  layOutArgumentBlock(entry, manifest, 0);
}

} // namespace lanewise
