#include "compiler/gpu/null_pointers.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/kernels.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint64_t kIsSet = uint64_t{1} << 32;

bool holdsOwnPointer(Type *type, const Module &module) {
  return type == pointerType(module, AddressSpace::Private) ||
         type == pointerType(module, AddressSpace::Local) ||
         any_of(type->subtypes(), [&](Type *part) { return holdsOwnPointer(part, module); });
}

Constant *withIntegerNulls(Constant &value, const Module &module) {
  Type *type = value.getType();
  if (!holdsOwnPointer(type, module))
    return &value;
  if (type->isPointerTy())
    return ConstantInt::get(Type::getInt64Ty(module.getContext()), 0);
  const auto *record = dyn_cast<StructType>(type);
  if (value.isNullValue() || isa<UndefValue>(value))
    return ConstantAggregateZero::get(ArrayType::get(
        Type::getInt8Ty(module.getContext()), module.getDataLayout().getTypeAllocSize(type)));
  auto parts = map_to_vector(value.operand_values(), [&](Value *part) {
    return withIntegerNulls(*cast<Constant>(part), module);
  });
  return ConstantStruct::getAnon(parts, record && record->isPacked());
}

bool hasOddNull(const Module &module, Type *type) {
  return type->isPointerTy() && !nullPointer(module, type)->isNullValue();
}

bool isNeverNull(const Value &pointer) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, [](const Value *object) {
    const auto *parameter = dyn_cast<llvm::Argument>(object);
    return isa<GlobalVariable>(object) || (parameter && isKernel(*parameter->getParent()));
  });
}

} // namespace

void flattenNullConstants(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (variable.hasInitializer() && !isa<UndefValue>(variable.getInitializer()) &&
        holdsOwnPointer(variable.getValueType(), module)) {
      variable.setAlignment(module.getDataLayout().getValueOrABITypeAlignment(
          variable.getAlign(), variable.getValueType()));
      variable.replaceInitializer(withIntegerNulls(*variable.getInitializer(), module));
    }
}

void encodeStoredPointers(Module &module) {
  for (Function &function : module)
    for (Instruction &access : make_early_inc_range(instructions(function))) {
      if (!isa<LoadInst, StoreInst>(access) || !hasOddNull(module, getLoadStoreType(&access)))
        continue;
      Type *type = getLoadStoreType(&access);
      Constant *null = nullPointer(module, type);
      IRBuilder<> builder(&access);
      if (isa<StoreInst>(access)) {
        Value *pointer = access.getOperand(0);
        Value *bits = builder.CreateZExt(builder.CreatePtrToInt(pointer, builder.getInt32Ty()),
                                         builder.getInt64Ty());
        access.setOperand(0, builder.CreateSelect(builder.CreateICmpEQ(pointer, null),
                                                  builder.getInt64(0),
                                                  builder.CreateOr(bits, kIsSet)));
        continue;
      }
      Value *bits = builder.CreateAlignedLoad(builder.getInt64Ty(), access.getOperand(0),
                                              getLoadStoreAlignment(&access), access.isVolatile());
      Value *pointer =
          builder.CreateIntToPtr(builder.CreateTrunc(bits, builder.getInt32Ty()), type);
      access.replaceAllUsesWith(builder.CreateSelect(builder.CreateIsNull(bits), null, pointer));
      access.eraseFromParent();
    }
}

void guardNullCasts(Module &module) {
  Type *local = pointerType(module, AddressSpace::Local);
  Constant *localNull = nullPointer(module, local);
  Constant *genericNull = nullPointer(module, pointerType(module, AddressSpace::Generic));
  ConstantExpr::getAddrSpaceCast(localNull, genericNull->getType())
      ->replaceAllUsesWith(genericNull);
  ConstantExpr::getAddrSpaceCast(genericNull, local)->replaceAllUsesWith(localNull);
  for (Function &function : module)
    for (Instruction &cast : make_early_inc_range(instructions(function))) {
      if (!isa<AddrSpaceCastInst>(cast) || isNeverNull(cast) ||
          (cast.getType() != local && cast.getOperand(0)->getType() != local))
        continue;
      // As integers, since LLVM would move a choice between pointers back across the cast.
      IRBuilder<> builder(&cast);
      Value *source = cast.getOperand(0);
      const auto bitsOf = [&](Value *pointer) {
        return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
      };
      Value *isNull = builder.CreateICmpEQ(source, nullPointer(module, source->getType()));
      Value *bits =
          builder.CreateSelect(isNull, bitsOf(nullPointer(module, cast.getType())),
                               bitsOf(builder.CreateAddrSpaceCast(source, cast.getType())));
      cast.replaceAllUsesWith(builder.CreateIntToPtr(bits, cast.getType()));
      cast.eraseFromParent();
    }
}

} // namespace lanewise
