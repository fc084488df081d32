#include "compiler/amdgpu/amd_entry.h"

#include "compiler/amdgpu/opaque_copy.h"
#include "compiler/gpu/argument_block.h"
#include "compiler/gpu/implicit_resolver.h"
#include "compiler/gpu/signature.h"
#include "compiler/kernel/address_spaces.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

using namespace llvm;

namespace lanewise {
namespace {

using namespace Intrinsic;

/// Without HSA, the argument block opens with these three values.
constexpr uint32_t kPreambleBytes = 36;
std::optional<ImplicitArgument> preambleArgument(ImplicitValue value) {
  constexpr std::array kOrder{ImplicitValue::GroupCount, ImplicitValue::GlobalSize,
                              ImplicitValue::EnqueuedLocalSize};
  const auto *found = find(kOrder, value);
  if (found == kOrder.end())
    return std::nullopt;
  return ImplicitArgument{
      .value = value, .offset = 12 * (found - kOrder.begin()), .elementBytes = 4};
}

class R600Resolver final : public ImplicitResolver {
public:
  using ImplicitResolver::ImplicitResolver;

private:
  Value *read(ImplicitQuery query) override {
    switch (query.value) {
    case ImplicitValue::LocalId:
      return readRegister(query, {r600_read_tidig_x, r600_read_tidig_y, r600_read_tidig_z}, "T0");
    case ImplicitValue::GroupId:
      return readRegister(query, {r600_read_tgid_x, r600_read_tgid_y, r600_read_tgid_z}, "T1");
    case ImplicitValue::GroupCount:
      return readPreamble(query, {r600_read_ngroups_x, r600_read_ngroups_y, r600_read_ngroups_z});
    case ImplicitValue::GlobalSize:
      return readPreamble(
          query, {r600_read_global_size_x, r600_read_global_size_y, r600_read_global_size_z});
    case ImplicitValue::EnqueuedLocalSize:
      return readPreamble(query,
                          {r600_read_local_size_x, r600_read_local_size_y, r600_read_local_size_z});
    default:
      return nullptr;
    }
  }

  Value *readPreamble(ImplicitQuery query, const std::array<ID, 3> &reads) {
    declare(*preambleArgument(query.value));
    return builder().CreateIntrinsic(reads[query.dimension], {});
  }
};

class GcnResolver : public ImplicitResolver {
public:
  using ImplicitResolver::ImplicitResolver;

protected:
  virtual Value *readArgument(ImplicitQuery query) = 0;

  Value *load(ID segment, const ImplicitArgument &argument, unsigned dimension) {
    declare(argument);
    IRBuilderBase &build = builder();
    Value *address =
        build.CreateConstInBoundsGEP1_32(build.getInt8Ty(), build.CreateIntrinsic(segment, {}),
                                         *argument.offset + dimension * argument.elementBytes);
    LoadInst *value = build.CreateLoad(build.getIntNTy(8 * argument.elementBytes), address);
    value->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(build.getContext(), {}));
    return value;
  }

private:
  /// LLVM concludes from a required size that a wave's lanes share their upper id bits. In a
  /// partial group of several rows they need not, so there the id is hidden from it.
  Value *readLocalId(ImplicitQuery query) {
    Value *id =
        readRegister(query, {amdgcn_workitem_id_x, amdgcn_workitem_id_y, amdgcn_workitem_id_z}, "");
    const auto &required = requiredSize();
    if (hasUniformGroups() || !required || (*required)[1] * (*required)[2] == 1)
      return id;
    return emitOpaqueCopy(builder(), id);
  }

  // Which registers hold the ids is known only after code generation.
  Value *read(ImplicitQuery query) final {
    if (query.value == ImplicitValue::LocalId)
      return readLocalId(query);
    if (query.value == ImplicitValue::GroupId)
      return readRegister(
          query, {amdgcn_workgroup_id_x, amdgcn_workgroup_id_y, amdgcn_workgroup_id_z}, "");
    return readArgument(query);
  }
};

class PreambleResolver final : public GcnResolver {
public:
  using GcnResolver::GcnResolver;

private:
  Value *readArgument(ImplicitQuery query) override {
    const auto argument = preambleArgument(query.value);
    return argument ? load(amdgcn_kernarg_segment_ptr, *argument, query.dimension) : nullptr;
  }
};

/// Reads the hidden arguments of code object version 5. The offsets that it lists are relative to
/// the first of them.
class HsaResolver final : public GcnResolver {
public:
  using GcnResolver::GcnResolver;

private:
  Value *readArgument(ImplicitQuery query) override {
    IRBuilderBase &build = builder();
    const auto hidden = [&](ImplicitValue value, uint32_t offset, uint32_t bytes,
                            ImplicitPart part = ImplicitPart::Whole) {
      return load(amdgcn_implicitarg_ptr,
                  {.value = value, .offset = offset, .elementBytes = bytes, .part = part},
                  query.dimension);
    };
    const auto wide = [&](Value *value) { return build.CreateZExt(value, build.getInt64Ty()); };
    const auto fullGroups = [&] {
      return wide(hidden(ImplicitValue::GlobalSize, 0, 4, ImplicitPart::FullGroups));
    };
    const auto remainder = [&]() -> Value * {
      if (hasUniformGroups())
        return build.getInt64(0);
      return wide(hidden(ImplicitValue::GlobalSize, 18, 2, ImplicitPart::Remainder));
    };
    const auto enqueued = [&] { return get(ImplicitValue::EnqueuedLocalSize, query.dimension); };

    switch (query.value) {
    case ImplicitValue::EnqueuedLocalSize:
      return hidden(query.value, 12, 2);
    case ImplicitValue::GlobalOffset:
      return hidden(query.value, 40, 8);
    case ImplicitValue::WorkDimensions:
      return hidden(query.value, 64, 2);
    case ImplicitValue::GroupCount: {
      Value *full = fullGroups();
      return build.CreateNUWAdd(full, wide(build.CreateIsNotNull(remainder())));
    }
    case ImplicitValue::GlobalSize: {
      Value *full = fullGroups();
      Value *covered = build.CreateNUWMul(full, enqueued());
      return build.CreateNUWAdd(covered, remainder());
    }
    case ImplicitValue::LocalSize: {
      if (hasUniformGroups())
        return enqueued();
      Value *group = get(ImplicitValue::GroupId, query.dimension);
      Value *isFull = build.CreateICmpULT(group, fullGroups());
      Value *full = enqueued();
      return build.CreateSelect(isFull, full, remainder());
    }
    default:
      return nullptr;
    }
  }
};

/// A struct arrives in the read-only argument block, and each work-item takes a private copy, which
/// the optimiser drops again if the struct is not written. R600 cannot take the block's address, so
/// there the parameter is the struct's value.
Function &passStructsInBlock(Function &kernel, const TargetInfo &target) {
  const bool byValue = target.family == TargetFamily::R600;
  const DataLayout &layout = kernel.getDataLayout();
  LLVMContext &context = kernel.getContext();
  const auto alignmentOf = [&](const llvm::Argument &parameter) {
    return layout.getValueOrABITypeAlignment(parameter.getParamAlign(),
                                             parameter.getParamByValType());
  };

  SmallVector<Type *> types(kernel.getFunctionType()->params());
  AttributeList attributes = kernel.getAttributes();
  for (const llvm::Argument &parameter : kernel.args()) {
    Type *record = parameter.getParamByValType();
    if (!record)
      continue;
    const unsigned index = parameter.getArgNo();
    types[index] = byValue ? record : pointerType(*kernel.getParent(), AddressSpace::Constant);
    attributes = attributes.removeParamAttributes(context, index);
    if (!byValue)
      attributes = attributes.addParamAttributes(
          context, index,
          AttrBuilder(context).addByRefAttr(record).addAlignmentAttr(alignmentOf(parameter)));
  }

  Function &changed = changeSignature(
      kernel, FunctionType::get(kernel.getReturnType(), types, false),
      [&](IRBuilderBase &builder, llvm::Argument &old, llvm::Argument &now) -> Value * {
        Type *record = old.getParamByValType();
        if (!record)
          return &now;
        const Align alignment = alignmentOf(old);
        IRBuilder<> start(builder.GetInsertBlock(), builder.GetInsertBlock()->begin());
        AllocaInst *copy = start.CreateAlloca(record);
        copy->setAlignment(alignment);
        if (byValue)
          builder.CreateAlignedStore(&now, copy, alignment);
        else
          builder.CreateMemCpy(copy, alignment, &now, alignment, layout.getTypeAllocSize(record));
        return builder.CreateAddrSpaceCast(copy, old.getType());
      });
  changed.setAttributes(attributes);
  return changed;
}

void makeHsaEntry(Function &kernel, KernelManifest &manifest, const TargetInfo &target) {
  constexpr uint32_t kHiddenAlignment = 8;
  constexpr uint32_t kHiddenBytes = 256;
  HsaResolver(kernel, manifest, target.waveWidth).resolve();
  const size_t resolvedCount = manifest.implicitArguments.size();
  layOutArgumentBlock(kernel, manifest, 0);

  const uint32_t firstHidden = alignTo(manifest.argumentBlockBytes, kHiddenAlignment);
  for (ImplicitArgument &argument :
       MutableArrayRef(manifest.implicitArguments).take_front(resolvedCount))
    if (argument.offset) {
      *argument.offset += firstHidden;
      manifest.argumentBlockBytes = firstHidden + kHiddenBytes;
    }
}

} // namespace

void makeAmdEntry(Function &kernel, KernelManifest &manifest, const TargetInfo &target) {
  Function &entry = passStructsInBlock(kernel, target);
  if (target.family == TargetFamily::GcnHsa)
    return makeHsaEntry(entry, manifest, target);
  if (target.family == TargetFamily::R600)
    R600Resolver(entry, manifest, target.waveWidth).resolve();
  else
    PreambleResolver(entry, manifest, target.waveWidth).resolve();
  layOutArgumentBlock(entry, manifest, kPreambleBytes);
}

} // namespace lanewise
