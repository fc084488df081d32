// Clang has already folded sizeof and offsetof for pointers of 8 bytes, but on AMD GPUs local and
// private pointers take 4. So every type that lays out pointers in memory is first reduced to
// bytes. A narrow pointer then lives in the low half of its slot, and structs keep the layout that
// the host sees.
#include "compiler/gpu/retarget.h"

#include "compiler/gpu/null_pointers.h"
#include "compiler/gpu/signature.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/kernels.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace lanewise {
namespace {

bool holdsPointer(Type *type) {
  return type->isPointerTy() || any_of(type->subtypes(), holdsPointer);
}

Type *asBytes(Type *type, const DataLayout &layout) {
  return ArrayType::get(Type::getInt8Ty(type->getContext()), layout.getTypeAllocSize(type));
}

AttributeList withByteTypes(AttributeList attributes, LLVMContext &context,
                            const DataLayout &layout) {
  for (const unsigned index : attributes.indexes())
    for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::StructRet}) {
      const Attribute attribute = attributes.getAttributeAtIndex(index, kind);
      if (attribute.isValid() && holdsPointer(attribute.getValueAsType()))
        attributes = attributes.replaceAttributeTypeAtIndex(
            context, index, kind, asBytes(attribute.getValueAsType(), layout));
    }
  return attributes;
}

void freezePointerLayouts(Function &function) {
  const DataLayout &layout = function.getDataLayout();
  LLVMContext &context = function.getContext();
  function.setAttributes(withByteTypes(function.getAttributes(), context, layout));
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *call = dyn_cast<CallBase>(&instruction)) {
      call->setAttributes(withByteTypes(call->getAttributes(), context, layout));
    } else if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      if (holdsPointer(variable->getAllocatedType()))
        variable->setAllocatedType(asBytes(variable->getAllocatedType(), layout));
    } else if (auto *address = dyn_cast<GetElementPtrInst>(&instruction);
               address && holdsPointer(address->getSourceElementType())) {
      IRBuilder<> builder(address);
      address->replaceAllUsesWith(builder.CreatePtrAdd(address->getPointerOperand(),
                                                       emitGEPOffset(&builder, layout, address), "",
                                                       address->getNoWrapFlags()));
      address->eraseFromParent();
    }
  }
}

class Renumberer final : ValueMapTypeRemapper, ValueMaterializer {
public:
  /// `oldLayout` is that of the numbers that `spaces` maps from.
  Renumberer(Module &module, const DataLayout &oldLayout, SmallDenseMap<unsigned, unsigned> spaces)
      : module_(module), oldLayout_(oldLayout), spaces_(std::move(spaces)) {}

  void run() {
    const auto variables = to_vector(make_pointer_range(module_.globals()));
    for (GlobalVariable *variable : variables)
      mapped_[variable] = declareMoved(*variable);
    for (GlobalVariable *variable : variables)
      if (variable->hasInitializer())
        initialise(cast<GlobalVariable>(*mapped_[variable]), *variable->getInitializer());

    for (Function &function : make_early_inc_range(module_))
      renumberSignature(function);
    for (Function &function : module_)
      renumberBody(function);

    for (GlobalVariable *variable : variables)
      variable->dropAllReferences();
    for (GlobalVariable *variable : variables)
      variable->eraseFromParent();
    for (Function &function : make_early_inc_range(module_))
      if (const auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
  }

private:
  static constexpr RemapFlags kFlags =
      RemapFlags(unsigned{RF_IgnoreMissingLocals} | unsigned{RF_NoModuleLevelChanges});

  unsigned renumber(unsigned space) const { return spaces_.lookup_or(space, space); }
  Constant *map(Constant *constant) { return MapValue(constant, mapped_, kFlags, this, this); }

  Type *remapType(Type *type) override {
    if (!holdsPointer(type))
      return type;
    if (type->isPointerTy())
      return PointerType::get(type->getContext(), renumber(type->getPointerAddressSpace()));
    const auto parts = map_to_vector(type->subtypes(), [&](Type *part) { return remapType(part); });
    if (auto *function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    if (auto *record = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, record->isPacked());
    if (auto *vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    return ArrayType::get(parts[0], type->getArrayNumElements());
  }

  Value *materialize(Value *value) override {
    if (!isa<ConstantPointerNull, ConstantExpr>(value) || !value->getType()->isPointerTy())
      return nullptr;
    Type *type = remapType(value->getType());
    if (isa<ConstantPointerNull>(value->stripPointerCasts()))
      return nullPointer(module_, type);
    if (auto *conversion = dyn_cast<AddrSpaceCastOperator>(value))
      return ConstantExpr::getPointerBitCastOrAddrSpaceCast(
          map(cast<Constant>(conversion->getPointerOperand())), type);
    auto *address = dyn_cast<GEPOperator>(value);
    APInt offset(oldLayout_.getIndexTypeSizeInBits(value->getType()), 0);
    if (!address || !address->accumulateConstantOffset(oldLayout_, offset))
      return nullptr;
    return ConstantExpr::getGetElementPtr(
        Type::getInt8Ty(type->getContext()), map(cast<Constant>(address->getPointerOperand())),
        ConstantInt::get(type->getContext(), offset), address->getNoWrapFlags());
  }

  static bool isBlank(const Constant &value) {
    return isa<UndefValue>(value) || value.isNullValue();
  }

  GlobalVariable *declareMoved(GlobalVariable &variable) {
    Type *type = variable.getValueType();
    const bool freeze =
        holdsPointer(type) && variable.hasInitializer() && isBlank(*variable.getInitializer());
    auto *moved =
        new GlobalVariable(module_, freeze ? asBytes(type, oldLayout_) : remapType(type),
                           variable.isConstant(), variable.getLinkage(), nullptr, "", &variable,
                           GlobalValue::NotThreadLocal, renumber(variable.getAddressSpace()));
    moved->copyAttributesFrom(&variable);
    moved->setAlignment(oldLayout_.getValueOrABITypeAlignment(variable.getAlign(), type));
    moved->takeName(&variable);
    return moved;
  }

  void initialise(GlobalVariable &moved, Constant &old) {
    if (isa<UndefValue>(old))
      moved.setInitializer(UndefValue::get(moved.getValueType()));
    else
      moved.setInitializer(old.isNullValue() ? Constant::getNullValue(moved.getValueType())
                                             : map(&old));
  }

  void renumberSignature(Function &function) {
    auto *type = cast<FunctionType>(remapType(function.getFunctionType()));
    if (type != function.getFunctionType())
      changeSignature(function, type,
                      [](IRBuilderBase &, llvm::Argument &old, llvm::Argument &now) {
                        old.mutateType(now.getType());
                        return &now;
                      });
  }

  void renumberBody(Function &function) {
    for (Instruction &instruction : instructions(function))
      RemapInstruction(&instruction, mapped_, kFlags, this, this);
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (isa<AddrSpaceCastInst>(instruction) &&
          instruction.getType() == instruction.getOperand(0)->getType()) {
        instruction.replaceAllUsesWith(instruction.getOperand(0));
        instruction.eraseFromParent();
      }
  }

  Module &module_;
  DataLayout oldLayout_;
  SmallDenseMap<unsigned, unsigned> spaces_;
  ValueToValueMapTy mapped_;
};

void adoptConventions(Function &function) {
  function.setCallingConv(isKernel(function)
                              ? kernelConvention(function.getParent()->getTargetTriple())
                              : CallingConv::C);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user))
      call->setCallingConv(function.getCallingConv());
}

} // namespace

void retarget(Module &module, const Triple &triple) {
  // Lists such as llvm.used hold pointers that belong to no OpenCL address space.
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.getName().starts_with("llvm."))
      variable.eraseFromParent();
  // Pointers that stay in registers need no encoding.
  runLlvmPasses(module, "function(sroa<preserve-cfg>)", nullptr);
  flattenNullConstants(module);
  for (Function &function : module)
    freezePointerLayouts(function);

  const DataLayout oldLayout = module.getDataLayout();
  module.setTargetTriple(triple);
  module.setDataLayout(triple.computeDataLayout());
  SmallDenseMap<unsigned, unsigned> spaces;
  for (const AddressSpace space :
       {AddressSpace::Private, AddressSpace::Constant, AddressSpace::Generic})
    spaces[static_cast<unsigned>(space)] = addressSpaceNumber(module, space);
  Renumberer(module, oldLayout, std::move(spaces)).run();
  encodeStoredPointers(module);
  for (Function &function : module)
    adoptConventions(function);
}

void mergeAddressSpace(Module &module, unsigned from, unsigned to) {
  Renumberer(module, module.getDataLayout(), {{from, to}}).run();
}

} // namespace lanewise
