#include "compiler/kernel/address_spaces.h"

#include <llvm/IR/Constants.h>

#include <array>

using namespace llvm;

namespace lanewise {
namespace {

/// Indexed by AddressSpace.
std::array<unsigned, 5> numbering(const Module &module) {
  if (module.getTargetTriple().isAMDGPU())
    return {5, 1, 4, 3, 0};
  if (module.getTargetTriple().isNVPTX())
    return {0, 1, 4, 3, 0};
  return {0, 1, 2, 3, 4};
}

} // namespace

unsigned addressSpaceNumber(const Module &module, AddressSpace space) {
  return numbering(module)[static_cast<size_t>(space)];
}

AddressSpace addressSpaceOf(const Module &module, unsigned number) {
  for (const AddressSpace space :
       {AddressSpace::Generic, AddressSpace::Private, AddressSpace::Global, AddressSpace::Constant,
        AddressSpace::Local})
    if (addressSpaceNumber(module, space) == number)
      return space;
  return AddressSpace::Generic;
}

PointerType *pointerType(const Module &module, AddressSpace space) {
  return PointerType::get(module.getContext(), addressSpaceNumber(module, space));
}

Constant *nullPointer(const Module &module, Type *type) {
  const Triple &triple = module.getTargetTriple();
  const AddressSpace space = addressSpaceOf(module, type->getPointerAddressSpace());
  if (!(triple.isAMDGPU() || triple.isNVPTX()) ||
      (space != AddressSpace::Local && space != AddressSpace::Private))
    return Constant::getNullValue(type);
  return ConstantExpr::getIntToPtr(
      Constant::getAllOnesValue(module.getDataLayout().getIntPtrType(type)), type);
}

IntegerType *sizeType(const Module &module) {
  return module.getDataLayout().getIntPtrType(module.getContext(),
                                              addressSpaceNumber(module, AddressSpace::Global));
}

} // namespace lanewise
