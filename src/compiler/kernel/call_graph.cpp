#include "compiler/kernel/call_graph.h"

#include "compiler/kernel/address_space_queries.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/group_functions.h"
#include "compiler/kernel/kernels.h"
#include "compiler/kernel/work_item_functions.h"
#include "compiler/support/failure.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

void addReferences(Constant &constant, Reach &reach, SmallPtrSetImpl<Constant *> &seen) {
  if (isa<ConstantData>(constant) || !seen.insert(&constant).second)
    return;
  if (auto *function = dyn_cast<Function>(&constant)) {
    reach.functions.insert(function);
    return;
  }
  if (auto *variable = dyn_cast<GlobalVariable>(&constant))
    reach.variables.insert(variable);
  for (Value *operand : constant.operands())
    if (auto *part = dyn_cast<Constant>(operand))
      addReferences(*part, reach, seen);
}

std::string quotedName(const Value &symbol) {
  StringRef name = symbol.getName();
  name.consume_front(kKernelBodyPrefix);
  return "'" + demangle(name) + "'";
}

/// "FILE:LINE: ", if the instruction knows them.
std::string placeOf(const Instruction &instruction) {
  const DILocation *place = instruction.getDebugLoc();
  return place ? (place->getFilename() + ":" + Twine(place->getLine()) + ": ").str() : "";
}

std::string describeAssembly(StringRef text) {
  return ("holds the inline assembly '" + text.trim().split('\n').first +
          "', but only empty assembly is supported")
      .str();
}

class CallChecker {
public:
  explicit CallChecker(function_ref<bool(const Function &)> isLibraryFunction)
      : isLibraryFunction(isLibraryFunction) {}

  Error check(const Function &function) {
    if (!checked.insert(&function).second)
      return Error::success();
    active.insert(&function);
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction))
        if (Error error = checkCall(*call))
          return error;
    active.erase(&function);
    return Error::success();
  }

private:
  Error checkCall(const CallBase &call) {
    const auto refuse = [&](const Twine &problem) {
      return failure(placeOf(call) + quotedName(*call.getFunction()) + " " + problem);
    };
    if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
      return refuse(describeAssembly(assembly->getAsmString()));
    const auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (!callee)
      return refuse("calls through a pointer, which OpenCL C does not allow");
    if (callee->getFunctionType() != call.getFunctionType())
      return refuse("calls " + quotedName(*callee) + " with other types than its definition has");
    if (active.contains(callee))
      return refuse("calls " + quotedName(*callee) + " recursively, which OpenCL C does not allow");
    if (!callee->isDeclaration())
      return check(*callee);
    if (checked.insert(callee).second && !isProvided(*callee))
      return refuse("calls " + quotedName(*callee) + ", which is not defined");
    return Error::success();
  }

  bool isProvided(const Function &declaration) const {
    const BuiltinName builtin = builtinNameOf(declaration);
    return declaration.isIntrinsic() || builtin.name == "printf" || isWorkItemFunction(builtin) ||
           isGroupFunction(builtin) || isAddressSpaceQuery(builtin) ||
           isLibraryFunction(declaration);
  }

  function_ref<bool(const Function &)> isLibraryFunction;
  SmallPtrSet<const Function *, 32> checked;
  SmallPtrSet<const Function *, 16> active;
};

bool synchronises(const Instruction &instruction) {
  if (const std::optional<Collective> collective = asCollective(instruction))
    return collective->kind == CollectiveKind::Barrier;
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return isStrongerThanMonotonic(update->getOrdering());
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return isStrongerThanMonotonic(load->getOrdering());
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return isStrongerThanMonotonic(store->getOrdering());
  return isa<FenceInst, AtomicCmpXchgInst>(instruction);
}

} // namespace

Expected<Reach> reachOf(ArrayRef<Function *> roots) {
  Reach reach;
  SmallPtrSet<Constant *, 32> seen;
  reach.functions.insert_range(roots);
  for (size_t index = 0; index < reach.functions.size(); ++index) {
    Function &function = *reach.functions[index];
    if (Error error = function.materialize())
      return error;
    for (Instruction &instruction : instructions(function))
      for (Value *operand : instruction.operands())
        if (auto *constant = dyn_cast<Constant>(operand))
          addReferences(*constant, reach, seen);
  }
  return reach;
}

Error keepOnly(Function &root) {
  Module &module = *root.getParent();
  Expected<Reach> reach = reachOf(&root);
  if (!reach)
    return reach.takeError();
  for (GlobalObject &symbol : module.global_objects())
    symbol.setComdat(nullptr);
  for (Function &function : module)
    if (!reach->functions.contains(&function))
      function.deleteBody();
  if (Error error = module.materializeAll())
    return error;

  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  SmallVector<GlobalObject *> unreached;
  for (GlobalObject &symbol : module.global_objects()) {
    auto *function = dyn_cast<Function>(&symbol);
    auto *variable = dyn_cast<GlobalVariable>(&symbol);
    if (!reach->functions.contains(function) && !reach->variables.contains(variable))
      unreached.push_back(&symbol);
    else if (&symbol != &root && !symbol.isDeclaration() && !symbol.hasLocalLinkage())
      symbol.setLinkage(GlobalValue::InternalLinkage);
  }
  for (GlobalObject *symbol : unreached) {
    symbol->replaceAllUsesWith(PoisonValue::get(symbol->getType()));
    symbol->eraseFromParent();
  }
  return Error::success();
}

void inlineCallees(Function &kernel) {
  for (Function &function : *kernel.getParent()) {
    if (function.isDeclaration() || &function == &kernel ||
        (function.doesNotAccessMemory() && function.hasFnAttribute(Attribute::NoInline)))
      continue;
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  runLlvmPasses(*kernel.getParent(), "always-inline", nullptr);
}

Error checkCalls(Module &module, function_ref<bool(const Function &)> isLibraryFunction) {
  if (!module.getModuleInlineAsm().empty())
    return failure("the program " + describeAssembly(module.getModuleInlineAsm()));
  SmallVector<Function *> kernels = kernelsOf(module);
  kernels.append(constructorsOf(module));
  CallChecker checker(isLibraryFunction);
  for (const Function *kernel : kernels)
    if (Error error = checker.check(*kernel))
      return error;
  Expected<Reach> reach = reachOf(kernels);
  if (!reach)
    return reach.takeError();
  for (const GlobalVariable *variable : reach->variables)
    if (variable->isDeclaration())
      return failure("the variable " + quotedName(*variable) + " is not defined");
  return Error::success();
}

void dropRestrictAcrossBarriers(Module &module) {
  SetVector<Function *> synchronising;
  for (Function &function : module)
    if (any_of(instructions(function), synchronises))
      synchronising.insert(&function);
  for (size_t index = 0; index < synchronising.size(); ++index) {
    Function &function = *synchronising[index];
    for (llvm::Argument &parameter : function.args())
      parameter.removeAttr(Attribute::NoAlias);
    for (User *user : function.users()) {
      if (auto *call = dyn_cast<CallBase>(user)) {
        for (unsigned operand = 0; operand < call->arg_size(); ++operand)
          call->removeParamAttr(operand, Attribute::NoAlias);
        synchronising.insert(call->getFunction());
      }
    }
  }
}

} // namespace lanewise
