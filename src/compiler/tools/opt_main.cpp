// lanewise-opt: runs chosen passes on an IR file and prints the result, for tests and debugging.
#include "compiler/support/failure.h"
#include "compiler/tools/pass_registry.h"

#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;
using namespace lanewise;

namespace {

cl::OptionCategory category("lanewise-opt options");
cl::opt<std::string> inputFile(cl::Positional, cl::desc("FILE"), cl::init("-"), cl::cat(category));
cl::list<std::string> passNames("passes", cl::desc("Passes to run, in order"), cl::CommaSeparated,
                                cl::cat(category));
cl::opt<bool> listPasses("list-passes", cl::desc("List the passes"), cl::cat(category));
cl::opt<bool> disableOutput("disable-output", cl::desc("Do not print the IR"), cl::cat(category));

Error runPass(StringRef name, Module &module) {
  const auto found = RegisteredPass::byName().find(name);
  if (found == RegisteredPass::byName().end())
    return failure("there is no pass '" + name + "'; see --list-passes");
  if (Error error = found->second->run(module))
    return error;
  if (verifyModule(module, &errs()))
    return failure("pass '" + name + "' made invalid IR");
  return Error::success();
}

} // namespace

int main(int argc, char **argv) {
  const InitLLVM llvmSupport(argc, argv);
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  cl::ParseCommandLineOptions(argc, argv, "Runs Lanewise's passes on LLVM IR\n");

  if (listPasses) {
    for (const auto &[name, pass] : RegisteredPass::byName())
      outs() << formatv("{0,-28} {1}\n", name, pass->summary);
    return 0;
  }

  LLVMContext context;
  SMDiagnostic problem;
  const std::unique_ptr<Module> module = parseIRFile(inputFile, problem, context);
  if (!module) {
    problem.print("lanewise-opt", errs());
    return 1;
  }
  const ExitOnError exitOnError("error: ");
  for (const std::string &name : passNames)
    exitOnError(runPass(name, *module));
  if (!disableOutput)
    outs() << *module;
  return 0;
}
