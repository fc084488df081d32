#include "compiler/debug/visible_variables.h"

#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/kernels.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral kMarker = "lanewise.debug_variable";

/// `break NAME` should stop in the kernel's body, not in the stub that calls it.
void nameBodyAfterKernel(Module &module) {
  constexpr unsigned kNameOperand = 2;
  const auto rename = [](DISubprogram &function, const Twine &name) {
    function.replaceOperandWith(kNameOperand, MDString::get(function.getContext(), name.str()));
    function.replaceLinkageName(nullptr);
  };
  for (Function &function : module) {
    DISubprogram *description = function.getSubprogram();
    StringRef name = function.getName();
    if (!description || !name.consume_front(kKernelBodyPrefix))
      continue;
    if (const Function *stub = module.getFunction(name); stub && stub->getSubprogram())
      rename(*stub->getSubprogram(), name.split('.').first + ".kernel");
    rename(*description, name.split('.').first);
  }
}

void keepAccessesInOrder(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      load->setVolatile(true);
    else if (auto *store = dyn_cast<StoreInst>(&instruction))
      store->setVolatile(true);
    else if (instruction.isLifetimeStartOrEnd())
      instruction.eraseFromParent();
  }
}

} // namespace

void VisibleVariables::addPrivateVariables(Function &kernel) {
  for (Instruction &instruction : instructions(kernel)) {
    for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
      Value *address = record.isDbgDeclare() ? record.getAddress() : nullptr;
      if (isa_and_present<AllocaInst, llvm::Argument>(address))
        variables.push_back({record.getVariable(), record.getDebugLoc(), address});
    }
    instruction.dropDbgRecords();
  }
}

/// Variables in local and global memory will have no symbol, so each function that has variables of
/// its own gets them as more of those.
void VisibleVariables::addSharedVariables(Module &module) {
  SmallSetVector<DILocation *, 8> frames;
  for (const Variable &variable : variables)
    frames.insert(DILocation::get(module.getContext(), 0, 0,
                                  variable.description->getScope()->getSubprogram(),
                                  variable.place.getInlinedAt()));
  DIBuilder builder(module);
  for (GlobalVariable &variable : module.globals()) {
    SmallVector<DIGlobalVariableExpression *, 1> descriptions;
    variable.getDebugInfo(descriptions);
    if (variable.isConstant() || descriptions.empty())
      continue;
    const DIGlobalVariable &shared = *descriptions.front()->getVariable();
    for (DILocation *frame : frames) {
      const bool isHidden = any_of(variables, [&](const Variable &own) {
        return own.description->getScope() == frame->getScope() &&
               own.description->getName() == shared.getName();
      });
      if (!isHidden &&
          (!isa<DILocalScope>(shared.getScope()) || shared.getScope() == frame->getScope()))
        variables.push_back(
            {builder.createAutoVariable(frame->getScope(), shared.getName(), shared.getFile(),
                                        shared.getLine(), shared.getType()),
             frame, &variable});
    }
  }
}

void VisibleVariables::mark(Function &kernel) {
  Module &module = *kernel.getParent();
  nameBodyAfterKernel(module);
  inlineCallees(kernel);
  addPrivateVariables(kernel);
  addSharedVariables(module);
  keepAccessesInOrder(kernel);

  SmallVector<BasicBlock::iterator> starts{kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};
  for (Instruction &instruction : instructions(kernel))
    if (asCollective(instruction))
      starts.push_back(std::next(instruction.getIterator()));
  IRBuilder<> builder(module.getContext());
  const FunctionCallee marker = module.getOrInsertFunction(
      kMarker, builder.getVoidTy(), builder.getPtrTy(), builder.getInt32Ty());
  for (const BasicBlock::iterator start : starts) {
    builder.SetInsertPoint(start);
    builder.SetCurrentDebugLocation({});
    for (const auto &[index, variable] : enumerate(variables))
      builder
          .CreateCall(marker, {builder.CreateAddrSpaceCast(variable.address, builder.getPtrTy()),
                               builder.getInt32(index)})
          ->setCannotMerge();
  }
}

void VisibleVariables::describe(Module &module) const {
  Function *marker = module.getFunction(kMarker);
  if (!marker)
    return;
  DIBuilder debugInfo(module);
  std::vector<AllocaInst *> pointers(variables.size());
  for (User *user : make_early_inc_range(marker->users())) {
    auto &call = cast<CallInst>(*user);
    const uint64_t index = cast<ConstantInt>(call.getArgOperand(1))->getZExtValue();
    IRBuilder<> builder(&call);
    if (!pointers[index]) {
      const BasicBlock::iterator start = call.getFunction()->getEntryBlock().begin();
      pointers[index] = new AllocaInst(builder.getPtrTy(), 0, "", start);
      debugInfo.insertDeclare(pointers[index], variables[index].description,
                              debugInfo.createExpression({dwarf::DW_OP_deref}),
                              variables[index].place, start);
    }
    builder.CreateStore(call.getArgOperand(0), pointers[index], /*isVolatile=*/true);
    call.eraseFromParent();
  }
  marker->eraseFromParent();
}

} // namespace lanewise
