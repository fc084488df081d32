#include "compiler/cpu/prepare/inlining.h"

#include "compiler/cpu/common/atomics.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/library/machine_operations.h"
#include "compiler/simd/analysis/linearisation.h"
#include "compiler/support/failure.h"
#include "compiler/support/llvm_passes.h"
#include "compiler/support/more_parameters.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr StringLiteral kLargeCallee = "lanewise.large";
constexpr uint64_t kSmallCallee = 50;
constexpr uint64_t kMostInstructions = 2'000'000;

/// In instructions.
struct Budget {
  /// For all copies of one function but the first.
  uint64_t copies;
  uint64_t copiesOfNoInline;
  /// Past this a function takes in only callees that are small or cannot stay out of line.
  uint64_t caller;
};
constexpr Budget kQuick{8'000, 100, 20'000};
constexpr Budget kTuned{40'000, 400, 60'000};

Budget budgetFor(const KernelManifest &manifest, Effort effort) {
  // Most of an image function folds away once it is inlined.
  if (any_of(manifest.arguments,
             [](const Argument &argument) { return argument.kind == ArgumentKind::Image; }))
    return {kMostInstructions, 6'000, 150'000};
  // Outside the default mode, folding a constant argument may change a result.
  return effort == Effort::Tuned || manifest.floatMode != FloatMode{} ? kTuned : kQuick;
}

bool isLocalVariable(const Value *value) {
  const auto *variable = dyn_cast<GlobalVariable>(value);
  return variable && variable->getAddressSpace() == static_cast<unsigned>(AddressSpace::Local);
}

bool isNoInline(const CallInst &call) {
  return call.getCalledFunction()->hasFnAttribute(Attribute::NoInline);
}

bool losesNothingOutOfLine(const CallInst &call) {
  return isNoInline(call) && (isMachineOperation(*call.getCalledFunction()) ||
                              simd::isRarelyEntered(*call.getParent()));
}

class Inliner {
public:
  explicit Inliner(Budget budget) : budget_(budget) {}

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
      const bool isCold = losesNothingOutOfLine(*call);
      if (!inner.mustBeInlined && (isCold || !isAffordable(*call, summary.size, inner.size))) {
        Function &called = passImplicitValues(*call);
        if (!isCold)
          called.addFnAttr(kLargeCallee);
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
  bool isAffordable(const CallInst &call, uint64_t callerSize, uint64_t calleeSize) const {
    const uint64_t copies = calleeSize * (call.getCalledFunction()->getNumUses() - 1);
    if (isNoInline(call) && copies > budget_.copiesOfNoInline)
      return false;
    return calleeSize < kSmallCallee ||
           (copies <= budget_.copies && callerSize + calleeSize < budget_.caller);
  }

  /// A copy of a function that is given, as last parameters, the implicit values that it asks for.
  struct Supplied {
    Function *function = nullptr;
    SmallVector<ImplicitQuery> queries;
  };

  static Supplied supply(Function &original) {
    MapVector<Function *, ImplicitQuery> queries;
    for (Instruction &instruction : instructions(original))
      if (const std::optional<ImplicitQuery> query = asImplicitQuery(instruction))
        queries.try_emplace(cast<CallInst>(instruction).getCalledFunction(), *query);
    if (queries.empty())
      return {&original, {}};

    Function *copy = copyWithParameters(original, map_to_vector(queries.keys(), [](Function *one) {
                                          return one->getReturnType();
                                        }));
    for (Instruction &call : make_early_inc_range(instructions(copy))) {
      if (!asImplicitQuery(call))
        continue;
      const size_t index = queries.find(cast<CallInst>(call).getCalledFunction()) - queries.begin();
      call.replaceAllUsesWith(copy->getArg(original.arg_size() + index));
      call.eraseFromParent();
    }
    return {copy, to_vector(queries.values())};
  }

  /// Returns the function that is then called.
  Function &passImplicitValues(CallInst &call) {
    Function &callee = *call.getCalledFunction();
    if (!supplied_.contains(&callee))
      supplied_[&callee] = supply(callee);
    const Supplied &supplied = supplied_.at(&callee);
    IRBuilder<> builder(&call);
    if (supplied.function != &callee)
      redirectCall(call, *supplied.function,
                   map_to_vector(supplied.queries, [&](ImplicitQuery query) -> Value * {
                     return emitImplicitQuery(builder, query);
                   }));
    return *supplied.function;
  }

  struct Summary {
    uint64_t size = 0;
    bool mustBeInlined = false;
  };
  Budget budget_;
  DenseMap<const Function *, Summary> summaries_;
  DenseMap<const Function *, Supplied> supplied_;
};

} // namespace

bool isLargeCallee(const Function &function) { return function.hasFnAttribute(kLargeCallee); }

Error inlineCalls(Function &kernel, const KernelManifest &manifest, Effort effort) {
  Module &module = *kernel.getParent();
  for (GlobalVariable &variable : module.globals())
    if (isLocalVariable(&variable))
      convertUsersOfConstantsToInstructions({&variable});
  if (Error error = Inliner(budgetFor(manifest, effort)).flatten(kernel))
    return error;
  for (Function &function : module)
    if (!function.isDeclaration())
      function.setLinkage(&function == &kernel ? GlobalValue::ExternalLinkage
                                               : GlobalValue::InternalLinkage);
  runLlvmPasses(module, "globaldce", nullptr);
  return Error::success();
}

} // namespace lanewise::cpu
