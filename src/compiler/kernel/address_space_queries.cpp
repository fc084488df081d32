#include "compiler/kernel/address_space_queries.h"

#include "compiler/kernel/address_spaces.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr uint64_t kLocalTag = uint64_t{1} << 62;
constexpr uint64_t kPrivateTag = uint64_t{1} << 61;
constexpr uint64_t kTagBits = kLocalTag | kPrivateTag;

AddressSpace spaceOf(const Module &module, const Type *pointer) {
  return addressSpaceOf(module, pointer->getPointerAddressSpace());
}

/// Global pointers have none, so those that the host wrote into shared memory are right as they
/// are.
uint64_t tagOf(AddressSpace space) {
  if (space == AddressSpace::Local)
    return kLocalTag;
  return space == AddressSpace::Private ? kPrivateTag : 0;
}

Value *addressOf(IRBuilderBase &builder, Value *pointer) {
  return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
}

Value *withoutTag(IRBuilderBase &builder, Value *pointer, Type *type) {
  return builder.CreateIntToPtr(builder.CreateAnd(addressOf(builder, pointer), ~kTagBits), type);
}

Value *pointsInto(IRBuilderBase &builder, Value *pointer, AddressSpace space) {
  return builder.CreateICmpEQ(builder.CreateAnd(addressOf(builder, pointer), kTagBits),
                              builder.getInt64(tagOf(space)));
}

void rewriteCast(AddrSpaceCastInst &cast) {
  const Module &module = *cast.getModule();
  IRBuilder<> builder(&cast);
  Value *source = cast.getPointerOperand();
  Value *result = nullptr;
  if (spaceOf(module, cast.getSrcTy()) == AddressSpace::Generic) {
    result = withoutTag(builder, source, cast.getDestTy());
  } else {
    Value *address = addressOf(builder, source);
    Value *tagged = builder.CreateOr(address, tagOf(spaceOf(module, cast.getSrcTy())));
    result = builder.CreateIntToPtr(
        builder.CreateSelect(builder.CreateIsNull(address), address, tagged), cast.getDestTy());
  }
  cast.replaceAllUsesWith(result);
  cast.eraseFromParent();
}

MutableArrayRef<Use> addressOperands(Instruction &instruction) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return instruction.getOperandUse(0);
  if (isa<StoreInst>(instruction))
    return instruction.getOperandUse(StoreInst::getPointerOperandIndex());
  // Only calls of the runtime are indirect.
  if (auto *call = dyn_cast<CallInst>(&instruction);
      call && (isa<IntrinsicInst>(call) || call->isIndirectCall()))
    return {call->arg_begin(), call->arg_end()};
  return {};
}

void tagGenericPointers(Module &module) {
  // A cast of a variable's address is a constant, which has no place for the tagging.
  SmallVector<Constant *> localVariables;
  for (GlobalVariable &variable : module.globals())
    if (spaceOf(module, variable.getType()) == AddressSpace::Local)
      localVariables.push_back(&variable);
  convertUsersOfConstantsToInstructions(localVariables);

  Type *generic = pointerType(module, AddressSpace::Generic);
  for (Function &function : module) {
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      IRBuilder<> builder(&instruction);
      for (Use &address : addressOperands(instruction))
        if (address->getType() == generic)
          address.set(withoutTag(builder, address, generic));
      auto *cast = dyn_cast<AddrSpaceCastInst>(&instruction);
      if (cast && (cast->getSrcTy() == generic || cast->getDestTy() == generic))
        rewriteCast(*cast);
    }
  }
}

using Convert = Value *(*)(IRBuilderBase &, Value *pointer, Type *type);

CallLowering loweringOf(const BuiltinName &builtin, SpaceTest test, Convert convert) {
  if (builtin.name == "get_fence")
    return [=](IRBuilderBase &builder, CallInst &call) {
      constexpr uint32_t kLocalFence = 1;
      constexpr uint32_t kGlobalFence = 2;
      return builder.CreateSelect(test(builder, call.getArgOperand(0), AddressSpace::Local),
                                  builder.getInt32(kLocalFence), builder.getInt32(kGlobalFence));
    };
  const auto space = StringSwitch<std::optional<AddressSpace>>(builtin.name)
                         .Case("__to_global", AddressSpace::Global)
                         .Case("__to_local", AddressSpace::Local)
                         .Case("__to_private", AddressSpace::Private)
                         .Default(std::nullopt);
  if (!space)
    return nullptr;
  return [=](IRBuilderBase &builder, CallInst &call) {
    Value *pointer = call.getArgOperand(0);
    Value *converted = convert(builder, pointer, call.getType());
    return builder.CreateSelect(test(builder, pointer, *space), converted,
                                nullPointer(*call.getModule(), call.getType()));
  };
}

CallLowering taggedLoweringOf(const BuiltinName &builtin) {
  return loweringOf(builtin, pointsInto, withoutTag);
}

} // namespace

bool isAddressSpaceQuery(const BuiltinName &builtin) {
  return taggedLoweringOf(builtin) != nullptr;
}

void lowerAddressSpaceQueries(Module &module) {
  if (none_of(module, [](const Function &function) {
        return function.isDeclaration() && isAddressSpaceQuery(builtinNameOf(function));
      }))
    return;
  tagGenericPointers(module);
  replaceBuiltinCalls(module, taggedLoweringOf);
}

void lowerAddressSpaceQueries(Module &module, SpaceTest test) {
  replaceBuiltinCalls(module, [&](const BuiltinName &builtin) {
    return loweringOf(builtin, test, [](IRBuilderBase &builder, Value *pointer, Type *type) {
      return builder.CreateAddrSpaceCast(pointer, type);
    });
  });
}

} // namespace lanewise
