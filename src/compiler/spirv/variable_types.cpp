#include "compiler/spirv/variable_types.h"

#include "compiler/kernel/address_spaces.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Not printf, whose strings the back end must see for itself.
bool callsBuiltin(const Instruction &user) {
  const auto *call = dyn_cast<CallInst>(&user);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() && !callee->isIntrinsic() && !callee->isVarArg();
}

void pin(Value &variable, Type *type, bool inEveryUse) {
  SmallVector<Value *> zeros{ConstantInt::get(Type::getInt32Ty(type->getContext()), 0)};
  for (Type *part = type; part->isAggregateType() && part->getNumContainedTypes() != 0;
       part = part->getContainedType(0))
    zeros.push_back(zeros[0]);
  DenseMap<Function *, Value *> starts;
  for (Use *use : to_vector(make_pointer_range(variable.uses()))) {
    auto *user = dyn_cast<Instruction>(use->getUser());
    if (!user || !(inEveryUse || (zeros.size() > 1 && callsBuiltin(*user))))
      continue;
    Function *function = user->getFunction();
    Value *&start = starts[function];
    if (!start || !inEveryUse)
      start = GetElementPtrInst::CreateInBounds(
          type, &variable, zeros, "",
          inEveryUse ? function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca()
                     : user->getIterator());
    use->set(start);
  }
}

} // namespace

void pinVariableTypes(Module &module) {
  for (GlobalVariable &variable : module.globals()) {
    // Only these have no initialiser to take the type from.
    const bool isLocal = addressSpaceOf(module, variable.getAddressSpace()) == AddressSpace::Local;
    if (isLocal)
      convertUsersOfConstantsToInstructions({&variable});
    pin(variable, variable.getValueType(), isLocal);
  }
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *variable = dyn_cast<AllocaInst>(&instruction))
        pin(*variable, variable->getAllocatedType(), false);
}

} // namespace lanewise
