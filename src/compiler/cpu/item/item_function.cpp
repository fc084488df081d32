#include "compiler/cpu/item/item_function.h"

#include "abi/cpu_launch.h"
#include "abi/image_descriptor.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr uint64_t kCacheLine = 64;

const KnownArgument *findKnown(const VariantKey &key, uint64_t index) {
  const auto known =
      find_if(key.knownArguments, [&](const KnownArgument &entry) { return entry.index == index; });
  return known == key.knownArguments.end() ? nullptr : &*known;
}

class ItemBuilder {
public:
  ItemBuilder(Function &kernel, const KernelManifest &manifest, const VariantKey &key,
              const Geometry &geometry)
      : kernel_(kernel), manifest_(manifest), key_(key), builder_(kernel.getContext()),
        id_(builder_.getIntNTy(key.smallIds ? 32 : 64)), item_{.geometry = geometry} {}

  ItemFunction build() {
    declareFixedInputs();
    declareImplicitInputs();
    const unsigned firstArgument = types_.size();
    for (const llvm::Argument &argument : kernel_.args())
      declare({Input::Kind::Argument, argument.getArgNo()}, argument.getType());
    const SmallVector<GlobalVariable *> variables = declareLocalVariables();
    takeBody();
    describeRanges();
    const DataLayout &layout = kernel_.getDataLayout();

    for (llvm::Argument &argument : kernel_.args())
      argument.replaceAllUsesWith(resolveArgument(argument, firstArgument + argument.getArgNo()));
    for (const auto [index, variable] : enumerate(variables)) {
      convertUsersOfConstantsToInstructions({variable});
      const unsigned input = firstArgument + kernel_.arg_size() + index;
      describeObject(input, layout.getTypeAllocSize(variable->getValueType()),
                     variable->getPointerAlignment(layout));
      variable->replaceUsesWithIf(item_.input(input), [&](const Use &use) {
        const auto *user = dyn_cast<Instruction>(use.getUser());
        return user && user->getFunction() == item_.function;
      });
    }
    resolveQueries();
    kernel_.eraseFromParent();
    return std::move(item_);
  }

private:
  void declare(Input input, Type *type) {
    item_.inputs.push_back(input);
    types_.push_back(type);
  }

  void declareImplicit(ImplicitValue value, unsigned dimension, Type *type) {
    declare({.kind = Input::Kind::Implicit, .query = {value, dimension}}, type);
  }

  void declareFixedInputs() {
    for (unsigned loop = 0; loop < 3; ++loop)
      declare({Input::Kind::Position, loop}, id_);
    declare({Input::Kind::Slot}, id_);
    declare({Input::Kind::ChunkSlot}, id_);
    for (unsigned name = kPrivateMemory; name <= kCollectiveMemory; ++name)
      declare({Input::Kind::Scratch}, builder_.getPtrTy());
    declare({Input::Kind::StateIn}, builder_.getPtrTy());
    declare({Input::Kind::StateOut}, builder_.getPtrTy());
    declare({Input::Kind::Round}, id_);
  }

  void declareImplicitInputs() {
    using enum ImplicitValue;
    for (const ImplicitValue value : {LocalSize, EnqueuedLocalSize, GroupId, GroupCount, GlobalSize,
                                      GlobalOffset, StageInOrigin, StageInSize})
      for (unsigned dimension = 0; dimension < 3; ++dimension)
        declareImplicit(value, dimension, value >= StageInOrigin ? builder_.getInt64Ty() : id_);
    declareImplicit(WorkDimensions, 0, builder_.getInt32Ty());
    for (const ImplicitValue value : {SyncBuffer, RuntimeCalls, ProgramVariables, CheckState})
      declareImplicit(value, 0, builder_.getPtrTy(static_cast<unsigned>(AddressSpace::Global)));
  }

  SmallVector<GlobalVariable *> declareLocalVariables() {
    SmallVector<GlobalVariable *> variables;
    const DataLayout &layout = kernel_.getDataLayout();
    for (GlobalVariable &variable : kernel_.getParent()->globals()) {
      if (variable.getAddressSpace() != static_cast<unsigned>(AddressSpace::Local))
        continue;
      variables.push_back(&variable);
      declare({Input::Kind::Scratch,
               item_.scratch.reserve(layout.getTypeAllocSize(variable.getValueType()),
                                     variable.getPointerAlignment(layout).value())},
              variable.getType());
    }
    return variables;
  }

  void takeBody() {
    item_.function = Function::Create(FunctionType::get(builder_.getVoidTy(), types_, false),
                                      GlobalValue::InternalLinkage, "item", kernel_.getParent());
    AttrBuilder attributes(kernel_.getContext(), kernel_.getAttributes().getFnAttrs());
    item_.function->addFnAttrs(
        attributes.removeAttribute(Attribute::Memory).removeAttribute(Attribute::NoInline));
    item_.function->setSubprogram(kernel_.getSubprogram());
    kernel_.setSubprogram(nullptr);
    item_.function->splice(item_.function->end(), &kernel_);
    BasicBlock &entry = item_.function->getEntryBlock();
    builder_.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  }

  std::optional<uint64_t> knownValue(ImplicitQuery query) const {
    const std::optional<GroupSize> &local = item_.geometry.localSize;
    const unsigned dimension = query.dimension;
    switch (query.value) {
    case ImplicitValue::LocalSize:
    case ImplicitValue::EnqueuedLocalSize:
      return local ? std::optional((*local)[dimension]) : std::nullopt;
    case ImplicitValue::GlobalSize:
      return key_.globalSize ? std::optional((*key_.globalSize)[dimension]) : std::nullopt;
    case ImplicitValue::GroupCount:
      if (local && key_.globalSize)
        return (*key_.globalSize)[dimension] / (*local)[dimension];
      return std::nullopt;
    case ImplicitValue::GlobalOffset:
      return key_.zeroOffset ? std::optional(0) : std::nullopt;
    case ImplicitValue::SubGroupWidth:
      return key_.lanes;
    default:
      return std::nullopt;
    }
  }

  /// What an input that is an id or a size stays below.
  std::optional<uint64_t> limitOf(const Input &input) const {
    const Geometry &geometry = item_.geometry;
    const auto any = key_.smallIds ? std::optional(kSmallIdLimit + 1) : std::nullopt;
    if (input.kind == Input::Kind::Position && geometry.extents[input.index])
      return geometry.extents[input.index];
    if (input.kind == Input::Kind::Position)
      return geometry.isWhole(input.index) ? kMaxGroupItems : any;
    if (input.kind == Input::Kind::Slot || input.kind == Input::Kind::ChunkSlot)
      return 1 << 20;
    if (input.kind == Input::Kind::Round)
      return kMostRounds;
    if (input.kind != Input::Kind::Implicit || input.query.value >= ImplicitValue::StageInOrigin)
      return std::nullopt;
    if (input.query.value == ImplicitValue::LocalSize)
      return kMaxGroupItems + 1;
    if (input.query.value == ImplicitValue::GroupId) {
      const unsigned dimension = input.query.dimension;
      if (const auto count = knownValue({ImplicitValue::GroupCount, dimension}))
        return count;
      if (key_.smallIds && geometry.localSize)
        return kSmallIdLimit / (*geometry.localSize)[dimension] + 1;
    }
    return any;
  }

  void describeRanges() {
    const unsigned bits = id_->getBitWidth();
    for (const auto [input, parameter] : zip(item_.inputs, item_.function->args())) {
      if (input.kind != Input::Kind::Argument)
        parameter.addAttr(Attribute::NoUndef);
      if (const std::optional<uint64_t> limit = limitOf(input))
        parameter.addAttr(Attribute::get(kernel_.getContext(), Attribute::Range,
                                         ConstantRange(APInt(bits, 0), APInt(bits, *limit))));
    }
  }

  void describeObject(unsigned input, uint64_t bytes, Align alignment) {
    item_.function->addDereferenceableParamAttr(input, bytes);
    item_.function->addParamAttr(input,
                                 Attribute::getWithAlignment(kernel_.getContext(), alignment));
  }

  Value *resolveArgument(const llvm::Argument &argument, unsigned inputIndex) {
    llvm::Argument *parameter = item_.function->getArg(inputIndex);
    const Argument &described = manifest_.arguments[argument.getArgNo()];
    const KnownArgument *known = findKnown(key_, argument.getArgNo());
    if (described.kind == ArgumentKind::Pointer) {
      if (known && known->bits != 0)
        describeObject(inputIndex, known->bits, Align(kTableAlignment));
    } else if (described.kind == ArgumentKind::Image) {
      describeObject(inputIndex, sizeof(ImageDescriptor), Align::Of<ImageDescriptor>());
    } else if (known) {
      Type *type = argument.getType();
      const unsigned bits = kernel_.getDataLayout().getTypeSizeInBits(type);
      return builder_.CreateBitOrPointerCast(builder_.getInt(APInt(bits, known->bits, false, true)),
                                             type);
    } else if (argument.hasByValAttr()) {
      return ownCopyIfWritten(argument, parameter);
    }
    return parameter;
  }

  /// All work-items share the argument block's struct unless the kernel may write to it.
  Value *ownCopyIfWritten(const llvm::Argument &argument, llvm::Argument *shared) {
    Type *type = argument.getParamByValType();
    const Align alignment = argument.getParamAlign().valueOrOne();
    const uint64_t bytes = kernel_.getDataLayout().getTypeAllocSize(type);
    describeObject(shared->getArgNo(), bytes, alignment);
    if (isOnlyRead(argument))
      return shared;
    AllocaInst *copy = builder_.CreateAlloca(type);
    copy->setAlignment(alignment);
    builder_.CreateMemCpy(copy, alignment, shared, alignment, bytes);
    return copy;
  }

  static bool isOnlyRead(const Value &pointer) {
    return all_of(pointer.users(), [&](const User *user) {
      if (const auto *copy = dyn_cast<MemTransferInst>(user))
        return copy->getRawDest() != &pointer;
      return isa<LoadInst>(user) ||
             (isa<GetElementPtrInst, AddrSpaceCastInst>(user) && isOnlyRead(*user));
    });
  }

  Value *position(unsigned loop) {
    return item_.geometry.extents[loop] == 1U ? ConstantInt::get(id_, 0) : item_.input(loop);
  }

  bool isInStrip(unsigned dimension) const {
    return item_.geometry.traversal == Traversal::Strips && dimension == 0;
  }

  Value *localId(unsigned dimension) {
    if (isInStrip(dimension))
      return builder_.CreateURem(position(0), item_.emitLocalSize(0));
    const unsigned loop = item_.geometry.dimensionOf(dimension);
    if (item_.geometry.traversal != Traversal::Flat)
      return position(loop);
    Value *id = position(0);
    for (unsigned lower = 0; lower < loop; ++lower)
      id = builder_.CreateUDiv(id, item_.emitLocalSize(item_.geometry.dimensionOf(lower)));
    return loop == 2 ? id : builder_.CreateURem(id, item_.emitLocalSize(dimension));
  }

  Value *resolve(ImplicitQuery query) {
    using enum ImplicitValue;
    const unsigned dimension = query.dimension;
    if (const std::optional<uint64_t> known = knownValue(query))
      return ConstantInt::get(id_, *known);
    if (query.value == LocalId)
      return localId(dimension);
    if (query.value == GroupId && isInStrip(dimension))
      return builder_.CreateUDiv(position(0), item_.emitLocalSize(0));
    if (query.value == GlobalId) {
      Value *id = isInStrip(dimension) ? position(0) : localId(dimension);
      if (item_.geometry.traversal != Traversal::Fused && !isInStrip(dimension))
        id = builder_.CreateAdd(builder_.CreateMul(resolve({GroupId, dimension}),
                                                   resolve({EnqueuedLocalSize, dimension}), "",
                                                   true, key_.smallIds),
                                id, "", true, key_.smallIds);
      return builder_.CreateAdd(id, resolve({GlobalOffset, dimension}), "", true, key_.smallIds);
    }
    // As a product, the global size shows that it is a multiple of the local size.
    if (query.value == GlobalSize && item_.geometry.localSize)
      return builder_.CreateMul(resolve({GroupCount, dimension}), resolve({LocalSize, dimension}),
                                "", true, key_.smallIds);
    return item_.implicitInput(query);
  }

  void resolveQueries() {
    for (Instruction &call : make_early_inc_range(instructions(item_.function))) {
      const std::optional<ImplicitQuery> query = asImplicitQuery(call);
      if (!query)
        continue;
      builder_.SetInsertPoint(&call);
      Value *value = resolve(*query);
      if (value->getType()->isIntegerTy())
        value = value->getType()->isIntegerTy(32)
                    ? builder_.CreateZExt(value, call.getType(), "", true)
                    : builder_.CreateTrunc(value, call.getType());
      call.replaceAllUsesWith(value);
      call.eraseFromParent();
    }
  }

  Function &kernel_;
  const KernelManifest &manifest_;
  const VariantKey &key_;
  IRBuilder<> builder_;
  IntegerType *id_;
  SmallVector<Type *> types_;
  ItemFunction item_;
};

} // namespace

uint64_t ScratchLayout::reserve(uint64_t bytes, uint64_t alignment) {
  const uint64_t offset = alignTo(size_, std::max(alignment, kCacheLine));
  // Arrays a multiple of 4 KiB apart would compete for cache sets and stall on each other's stores.
  size_ = offset + bytes + (bytes % 1024 == 0 ? kCacheLine : 0);
  return offset;
}

Value *ItemFunction::implicitInput(ImplicitQuery query) const {
  const auto found = find_if(inputs, [&](const Input &candidate) {
    return candidate.kind == Input::Kind::Implicit && candidate.query.value == query.value &&
           candidate.query.dimension == query.dimension;
  });
  return input(found - inputs.begin());
}

IntegerType *ItemFunction::idType() const { return cast<IntegerType>(input(kSlot)->getType()); }

Value *ItemFunction::emitLocalSize(unsigned dimension) const {
  return geometry.localSize ? ConstantInt::get(idType(), (*geometry.localSize)[dimension])
                            : input(kLocalSizeX + dimension);
}

Value *ItemFunction::emitLinearId(IRBuilderBase &builder) const {
  if (geometry.slotsPerRow() == geometry.extents[0])
    return input(kSlot);
  Value *id = ConstantInt::get(idType(), 0);
  for (const unsigned loop : {2, 1, 0})
    if (geometry.extents[loop] != 1U)
      id = builder.CreateNUWAdd(builder.CreateNUWMul(id, emitLocalSize(loop)), input(loop));
  return id;
}

ItemFunction makeItemFunction(Function &kernel, const KernelManifest &manifest,
                              const VariantKey &key, const Geometry &geometry) {
  return ItemBuilder(kernel, manifest, key, geometry).build();
}

void foldImageFormats(const ItemFunction &item, const KernelManifest &manifest,
                      const VariantKey &key) {
  static_assert(offsetof(ImageDescriptor, format) == 0);
  for (Instruction &instruction : instructions(item.function)) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->getType()->isIntegerTy(32))
      continue;
    const auto *image = dyn_cast<llvm::Argument>(load->getPointerOperand()->stripPointerCasts());
    const Input *input = image ? &item.inputs[image->getArgNo()] : nullptr;
    if (!input || input->kind != Input::Kind::Argument ||
        manifest.arguments[input->index].kind != ArgumentKind::Image)
      continue;
    if (const KnownArgument *known = findKnown(key, input->index))
      load->replaceAllUsesWith(ConstantInt::get(load->getType(), known->bits));
  }
}

} // namespace lanewise::cpu
