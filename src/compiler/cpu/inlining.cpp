#include "compiler/cpu/inlining.h"

#include "abi/manifest.h"
#include "compiler/cpu/atomics.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/library/machine_operations.h"
#include "compiler/simd/linearisation.h"
#include "compiler/support/failure.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Past this size a function takes in only callees that are small or cannot stay out of line.
constexpr uint64_t kComfortableInstructions = 150'000;
constexpr uint64_t kSmallCallee = 50;
constexpr uint64_t kMostUnwantedInstructions = 20'000;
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
      summary.needsContext |= asImplicitQuery(instruction) || asCollective(instruction) ||
                              communicates(instruction, Peers::Any) ||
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
      if (!inner.needsContext && (staysOutOfLine(*call, inner.size) || !isAffordable))
        continue;
      summary.size += inner.size;
      summary.needsContext |= inner.needsContext;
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
  struct Summary {
    uint64_t size = 0;
    bool needsContext = false;
  };
  DenseMap<const Function *, Summary> summaries_;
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
