#include "compiler/gpu/code_generation.h"

#include "compiler/support/bitcode.h"
#include "compiler/support/emit_code.h"
#include "compiler/support/failure.h"
#include "compiler/support/reducible.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace lanewise {

void removeCompilerFences(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (const auto *fence = dyn_cast<FenceInst>(&instruction);
          fence && fence->getSyncScopeID() == SyncScope::SingleThread)
        instruction.eraseFromParent();
}

std::unique_ptr<TargetMachine> createGpuMachine(const Triple &triple, StringRef processor,
                                                StringRef features, CodeGenOptLevel level) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();

  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    reportFatalInternalError(Twine(problem));
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, processor, features, options, Reloc::PIC_, std::nullopt, level));
}

Expected<std::string> generateGpuCode(Module &module, TargetMachine &machine,
                                      CodeGenFileType type) {
  if (Error error = verify(module, "internal error: the lowered program is not valid"))
    return error;
  removeCompilerFences(module);
  // AMD's code generator would do this itself, and sometimes wrongly.
  if (module.getTargetTriple().isAMDGCN())
    for (Function &function : module)
      if (!function.isDeclaration())
        makeReducible(function);
  const Bytes code = emitCode(module, machine, type);
  if (module.getContext().getDiagHandlerPtr()->HasErrors)
    return failure("no code could be generated for this target");
  return toStringRef(code).str();
}

std::string printIr(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

} // namespace lanewise
