#include "compiler/cpu/inlining.h"

#include "abi/manifest.h"
#include "compiler/cpu/atomics.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/library/machine_operations.h"
#include "compiler/simd/linearisation.h"
#include "compiler/support/failure.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Past this size a function takes in only callees that are small or cannot stay out of line.
constexpr uint64_t kComfortableInstructions = 150'000;
constexpr uint64_t kSmallCallee = 50;
constexpr uint64_t kMostUnwantedInstructions = 6'000;
constexpr uint64_t kMostInstructions = 2'000'000;

bool isLocalVariable(const Value *value) {
  const auto *variable = dyn_cast<GlobalVariable>(value);
  return variable && variable->getAddressSpace() == static_cast<unsigned>(AddressSpace::Local);
}

/// A call runs lane by lane, so `noinline` is obeyed only where that costs little or saves much.
bool staysOutOfLine(const CallInst &call, uint64_t calleeSize) {
  const Function &callee = *call.getCalledFunction();
  return callee.hasFnAttribute(Attribute::NoInline) &&
         (isMachineOperation(callee) || simd::isRarelyEntered(*call.getParent()) ||
          calleeSize * (callee.getNumUses() - 1) > kMostUnwantedInstructions);
}

class Inliner {
public:
  /// Callees first, so that each is flattened once however often it is called.
  Error flatten(Function &function) {
    if (function.isDeclaration() || summaries_.contains(&function))
      return Error::success();
    Summary summary;
    SmallVector<CallInst *> calls;
    for (Instruction &instruction : instructions(function)) {
      ++summary.size;
      // Waits and orders between work-items must be in sight of the passes that keep them.
      summary.mustBeInlined |= asCollective(instruction) || communicates(instruction, Peers::Any) ||
                               any_of(instruction.operands(), isLocalVariable);
      auto *call = dyn_cast<CallInst>(&instruction);
      if (call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
        calls.push_back(call);
    }

    for (CallInst *call : calls) {
      Function &callee = *call->getCalledFunction();
      if (Error error = flatten(callee))
        return error;
      const Summary inner = summaries_.at(&callee);
      const bool isAffordable =
          inner.size < kSmallCallee || summary.size + inner.size < kComfortableInstructions;
      if (!inner.mustBeInlined && (staysOutOfLine(*call, inner.size) || !isAffordable)) {
        passImplicitValues(*call);
        continue;
      }
      summary.size += inner.size;
      summary.mustBeInlined |= inner.mustBeInlined;
      if (summary.size > kMostInstructions)
        return failure("function '" + function.getName() + "' passes the limit of " +
                       Twine(kMostInstructions) + " instructions once its calls are inlined");
      InlineFunctionInfo info;
      if (const InlineResult result = InlineFunction(*call, info, false, nullptr, false);
          !result.isSuccess())
        return failure("cannot inline '" + callee.getName() + "': " + result.getFailureReason());
    }
    summaries_[&function] = summary;
    return Error::success();
  }

private:
  /// A copy of a function that is given, as last parameters, the implicit values that it asks for.
  struct Supplied {
    Function *function = nullptr;
    SmallVector<ImplicitQuery> queries;
  };

  static Supplied supply(Function &original) {
    MapVector<Function *, SmallVector<CallInst *>> callsOfQuery;
    for (Instruction &instruction : instructions(original))
      if (asImplicitQuery(instruction))
        callsOfQuery[cast<CallInst>(instruction).getCalledFunction()].push_back(
            cast<CallInst>(&instruction));
    if (callsOfQuery.empty())
      return {&original, {}};

    Supplied supplied;
    SmallVector<Type *> types(original.getFunctionType()->params());
    for (const auto &[query, calls] : callsOfQuery) {
      supplied.queries.push_back(*asImplicitQuery(*calls.front()));
      types.push_back(query->getReturnType());
    }
    supplied.function =
        Function::Create(FunctionType::get(original.getReturnType(), types, false),
                         original.getLinkage(), original.getName(), original.getParent());
    ValueToValueMapTy copies;
    for (const auto [from, to] : zip(original.args(), supplied.function->args()))
      copies[&from] = &to;
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(supplied.function, &original, copies,
                      CloneFunctionChangeType::LocalChangesOnly, returns);
    // It may now reach memory through an implicit pointer.
    supplied.function->removeFnAttr(Attribute::Memory);
    for (const auto [index, entry] : enumerate(callsOfQuery))
      for (const CallInst *call : entry.second) {
        auto *copy = cast<Instruction>(copies[call]);
        copy->replaceAllUsesWith(supplied.function->getArg(original.arg_size() + index));
        copy->eraseFromParent();
      }
    return supplied;
  }

  void passImplicitValues(CallInst &call) {
    Function &callee = *call.getCalledFunction();
    if (!supplied_.contains(&callee))
      supplied_[&callee] = supply(callee);
    const Supplied &supplied = supplied_.at(&callee);
    if (supplied.function == &callee)
      return;
    IRBuilder<> builder(&call);
    SmallVector<Value *> arguments(call.args());
    for (const ImplicitQuery query : supplied.queries)
      arguments.push_back(emitImplicitQuery(builder, query));
    CallInst *replacement = builder.CreateCall(supplied.function, arguments);
    replacement->setAttributes(call.getAttributes());
    replacement->removeFnAttr(Attribute::Memory);
    call.replaceAllUsesWith(replacement);
    call.eraseFromParent();
  }

  struct Summary {
    uint64_t size = 0;
    bool mustBeInlined = false;
  };
  DenseMap<const Function *, Summary> summaries_;
  DenseMap<const Function *, Supplied> supplied_;
};

} // namespace

Error inlineCalls(Function &kernel) {
  Module &module = *kernel.getParent();
  for (GlobalVariable &variable : module.globals())
    if (isLocalVariable(&variable))
      convertUsersOfConstantsToInstructions({&variable});
  if (Error error = Inliner().flatten(kernel))
    return error;
  for (Function &function : module)
    if (!function.isDeclaration())
      function.setLinkage(&function == &kernel ? GlobalValue::ExternalLinkage
                                               : GlobalValue::InternalLinkage);
  runLlvmPasses(module, "globaldce", nullptr);
  return Error::success();
}

} // namespace lanewise::cpu
