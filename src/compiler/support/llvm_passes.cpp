#include "compiler/support/llvm_passes.h"

#include "abi/manifest.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

using namespace llvm;

namespace lanewise {
namespace {

struct PassContext {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraphs;
  ModuleAnalysisManager modules;
  PassInstrumentationCallbacks callbacks;
  PassBuilder builder;

  explicit PassContext(TargetMachine *machine, function_ref<bool(const Loop &)> isWanted = nullptr)
      : builder(machine) {
    if (isWanted) {
      callbacks.registerShouldRunOptionalPassCallback([isWanted](StringRef, Any unit) {
        const Loop *const *loop = any_cast<const Loop *>(&unit);
        return !loop || isWanted(**loop);
      });
      loops.registerPass([&] { return PassInstrumentationAnalysis(&callbacks); });
      functions.registerPass([&] { return PassInstrumentationAnalysis(&callbacks); });
    }
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(callGraphs);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, callGraphs, modules);
    // LLVM's own name for this pass takes the generic space from the target, and x86 has none.
    builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager &passes, auto) {
      if (name != "infer-generic-pointers")
        return false;
      passes.addPass(InferAddressSpacesPass(static_cast<unsigned>(AddressSpace::Generic)));
      return true;
    });
  }

  template <typename Manager> Manager parse(StringRef pipeline) {
    Manager passes;
    if (Error error = builder.parsePassPipeline(passes, pipeline))
      reportFatalInternalError(std::move(error));
    return passes;
  }
};

} // namespace

void runLlvmPasses(Module &module, StringRef pipeline, TargetMachine *machine) {
  PassContext context(machine);
  context.parse<ModulePassManager>(pipeline).run(module, context.modules);
}

void runLlvmPasses(Function &function, StringRef pipeline, TargetMachine *machine,
                   function_ref<bool(const Loop &)> isWanted) {
  PassContext context(machine, isWanted);
  context.parse<FunctionPassManager>(pipeline).run(function, context.functions);
}

} // namespace lanewise
