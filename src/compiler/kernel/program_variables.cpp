#include "compiler/kernel/program_variables.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/kernel/kernels.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise {
namespace {

using Variables = SetVector<GlobalVariable *>;

void addVariablesIn(Constant &constant, Variables &found) {
  if (auto *variable = dyn_cast<GlobalVariable>(&constant))
    found.insert(variable);
  else if (!isa<GlobalValue>(constant))
    for (Value *part : constant.operands())
      addVariablesIn(*cast<Constant>(part), found);
}

void addVariablesPointingTo(Constant &constant, Variables &found) {
  for (User *user : constant.users()) {
    if (auto *variable = dyn_cast<GlobalVariable>(user))
      found.insert(variable);
    else if (auto *enclosing = dyn_cast<Constant>(user))
      addVariablesPointingTo(*enclosing, found);
  }
}

/// Stores `value` in memory that holds zeros.
void emitInitialisation(IRBuilderBase &builder, Value *address, Constant &value) {
  if (value.isNullValue() || isa<UndefValue>(value))
    return;
  Module &module = *builder.GetInsertBlock()->getModule();
  Type *type = value.getType();
  if (!type->isAggregateType()) {
    builder.CreateAlignedStore(&value, address, Align(1));
  } else if (value.needsRelocation()) {
    for (unsigned index = 0; index < value.getNumOperands(); ++index)
      emitInitialisation(builder, builder.CreateConstInBoundsGEP2_32(type, address, 0, index),
                         *value.getAggregateElement(index));
  } else {
    auto *image = new GlobalVariable(module, type, /*isConstant=*/true, GlobalValue::PrivateLinkage,
                                     &value, "initial", nullptr, GlobalValue::NotThreadLocal,
                                     addressSpaceNumber(module, AddressSpace::Constant));
    builder.CreateMemCpy(address, Align(1), image, Align(1),
                         module.getDataLayout().getTypeAllocSize(type).getFixedValue());
  }
}

} // namespace

VariableLayout layOutProgramVariables(Module &module) {
  Variables shared;
  for (GlobalVariable &variable : module.globals())
    if (!variable.isConstant() &&
        addressSpaceOf(module, variable.getAddressSpace()) == AddressSpace::Global)
      shared.insert(&variable);
  shared.remove_if([](GlobalVariable *variable) { return variable->hasAppendingLinkage(); });
  for (size_t index = 0; index < shared.size(); ++index) {
    GlobalVariable &variable = *shared[index];
    if (variable.hasInitializer())
      addVariablesIn(*variable.getInitializer(), shared);
    addVariablesPointingTo(variable, shared);
  }

  VariableLayout layout;
  const DataLayout &sizes = module.getDataLayout();
  for (GlobalVariable &variable : module.globals()) {
    if (!shared.contains(&variable) || variable.isDeclaration() || variable.hasAppendingLinkage())
      continue;
    const Align alignment =
        variable.getAlign().value_or(sizes.getABITypeAlign(variable.getValueType()));
    const uint64_t offset = alignTo(layout.bytes, alignment);
    layout.offsets.emplace_back(&variable, offset);
    layout.bytes = offset + sizes.getTypeAllocSize(variable.getValueType());
    layout.alignment = std::max(layout.alignment, alignment);
  }
  return layout;
}

Function &addVariableInitialiser(Module &module, const VariableLayout &layout) {
  LLVMContext &context = module.getContext();
  Function &kernel = *Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                       GlobalValue::ExternalLinkage, kVariableInitialiser, module);
  kernel.setCallingConv(kernelConvention(module.getTargetTriple()));
  kernel.setDoesNotThrow();
  IRBuilder<> builder(BasicBlock::Create(context, "", &kernel));
  for (Value *variable : make_first_range(layout.offsets))
    emitInitialisation(builder, variable, *cast<GlobalVariable>(variable)->getInitializer());
  for (Function *constructor : constructorsOf(module))
    builder.CreateCall(constructor)->setCallingConv(constructor->getCallingConv());
  builder.CreateRetVoid();
  return kernel;
}

Error extractKernel(Module &module, StringRef name, const VariableLayout &layout) {
  Function *kernel = name == kVariableInitialiser ? &addVariableInitialiser(module, layout)
                                                  : module.getFunction(name);
  if (!kernel || kernel->isDeclaration())
    return failure("the program has no kernel '" + name + "'");
  return keepOnly(*kernel);
}

std::vector<HostVariable> hostVariablesOf(const VariableLayout &layout) {
  std::vector<HostVariable> named;
  for (const auto &[handle, offset] : layout.offsets) {
    const auto &variable = cast<GlobalVariable>(*handle);
    if (const Attribute name = variable.getAttribute(kHostNameAttribute); name.isValid())
      named.push_back({name.getValueAsString().str(), offset,
                       variable.getDataLayout().getTypeAllocSize(variable.getValueType())});
  }
  return named;
}

void lowerProgramVariables(const VariableLayout &layout) {
  for (const auto &[handle, offset] : layout.offsets) {
    auto *variable = cast_or_null<GlobalVariable>(handle);
    if (!variable)
      continue;
    convertUsersOfConstantsToInstructions({variable});
    DenseMap<Function *, Value *> addresses;
    for (Use &use : make_early_inc_range(variable->uses())) {
      auto *user = dyn_cast<Instruction>(use.getUser());
      if (!user)
        continue;
      Value *&address = addresses[user->getFunction()];
      if (!address) {
        IRBuilder<> builder(variable->getContext());
        builder.SetInsertPointPastAllocas(user->getFunction());
        Value *block = emitImplicitQuery(builder, {ImplicitValue::ProgramVariables});
        address = builder.CreateAddrSpaceCast(
            builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, offset,
                                               variable->getName()),
            variable->getType());
      }
      use.set(address);
    }
    variable->replaceAllUsesWith(PoisonValue::get(variable->getType()));
    variable->eraseFromParent();
  }
}

} // namespace lanewise
