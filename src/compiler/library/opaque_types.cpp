#include "compiler/library/opaque_types.h"

#include "abi/manifest.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace lanewise {
namespace {

class OpaqueTypeMapper final : public ValueMapTypeRemapper {
public:
  Type *remapType(Type *type) override {
    if (Type *known = mapped.lookup(type))
      return known;
    Type *result = rebuild(type);
    return mapped[type] = result;
  }

  bool changes(Type *type) { return remapType(type) != type; }

private:
  Type *rebuild(Type *type) {
    if (const auto *opaque = dyn_cast<TargetExtType>(type)) {
      const AddressSpace space = StringSwitch<AddressSpace>(opaque->getName())
                                     .Case("spirv.Sampler", AddressSpace::Constant)
                                     .Case("spirv.Event", AddressSpace::Private)
                                     .Default(AddressSpace::Global);
      return PointerType::get(type->getContext(), static_cast<unsigned>(space));
    }

    const auto parts =
        to_vector(map_range(type->subtypes(), [&](Type *part) { return remapType(part); }));
    if (ArrayRef(parts) == type->subtypes())
      return type;
    if (type->isArrayTy())
      return ArrayType::get(parts[0], type->getArrayNumElements());
    if (type->isFunctionTy())
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }

  DenseMap<Type *, Type *> mapped;
};

bool usesOpaqueTypes(const Function &function, OpaqueTypeMapper &mapper) {
  return mapper.changes(function.getFunctionType()) ||
         any_of(instructions(function), [&](const Instruction &instruction) {
           if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
             return mapper.changes(variable->getAllocatedType());
           if (const auto *call = dyn_cast<CallInst>(&instruction))
             return mapper.changes(call->getFunctionType());
           return mapper.changes(instruction.getType());
         });
}

/// A function's type cannot change, so its body moves to a new function.
void changeType(Function &function, FunctionType *type) {
  Function *replacement = Function::Create(type, function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(), replacement);
  replacement->copyAttributesFrom(&function);
  replacement->copyMetadata(&function, 0);
  replacement->takeName(&function);
  replacement->splice(replacement->begin(), &function);
  for (auto [old, current] : zip(function.args(), replacement->args())) {
    old.mutateType(current.getType());
    old.replaceAllUsesWith(&current);
    current.takeName(&old);
  }
  function.replaceAllUsesWith(replacement);
  function.eraseFromParent();
}

} // namespace

void replaceOpaqueTypes(Module &module) {
  OpaqueTypeMapper mapper;
  for (Function &function : make_early_inc_range(module)) {
    if (!usesOpaqueTypes(function, mapper))
      continue;
    ValueToValueMapTy unchanged;
    for (Instruction &instruction : instructions(function))
      RemapInstruction(&instruction, unchanged, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges,
                       &mapper);
    if (mapper.changes(function.getFunctionType()))
      changeType(function, cast<FunctionType>(mapper.remapType(function.getFunctionType())));
  }
}

} // namespace lanewise
