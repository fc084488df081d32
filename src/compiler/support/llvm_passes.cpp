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
  PassBuilder builder;

  explicit PassContext(TargetMachine *machine) : builder(machine) {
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

void runLlvmPasses(Function &function, StringRef pipeline, TargetMachine *machine) {
  PassContext context(machine);
  context.parse<FunctionPassManager>(pipeline).run(function, context.functions);
}

} // namespace lanewise
