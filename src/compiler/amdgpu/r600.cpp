#include "compiler/amdgpu/r600.h"

#include "abi/amd_registers.h"
#include "compiler/amdgpu/amd_binary.h"
#include "compiler/gpu/code_generation.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/support/emit_code.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Private arrays live in R600's registers, and its back end, which cannot spill, crashes when they
/// run out. Nothing short of running it tells whether they will, so a child process tries first.
bool backEndSurvives(Function &entry, TargetMachine &machine) {
  const pid_t child = fork();
  if (child == 0) {
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
      std::signal(fault, [](int) { _exit(EXIT_FAILURE); });
    remove_fatal_error_handler();
    install_fatal_error_handler([](void *, const char *, bool) { _exit(EXIT_FAILURE); });
    cantFail(keepOnly(entry));
    emitCode(*entry.getParent(), machine, CodeGenFileType::ObjectFile);
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  return child < 0 || waitpid(child, &status, 0) < 0 || status == 0;
}

void readUsage(KernelManifest &entry) {
  const std::vector<RegisterValue> registers = std::move(entry.gpu->programRegisters);
  entry.gpu->vectorRegisters = amd::kR600Registers.get(registers.front().value);
  if (registers.back().address == amd::kR600LocalDwords)
    entry.localBytes = uint64_t{4} * registers.back().value;
}

} // namespace

void adoptR600Behaviour(ProgramManifest &manifest) {
  for (KernelManifest &record : manifest.kernels) {
    record.requiresUniformGroups = true;
    record.floatMode.f32.denormals = Denormals::Flush;
  }
}

void optimiseForR600(Module &module, TargetMachine &machine) {
  // LLVM's pipeline for R600 lacks this pass.
  FunctionAnalysisManager analyses;
  PassBuilder(&machine).registerFunctionAnalyses(analyses);
  for (Function &function : module)
    if (!function.isDeclaration())
      InferAddressSpacesPass(addressSpaceNumber(module, AddressSpace::Generic))
          .run(function, analyses);
  // The back end selects few operations on vectors.
  runLlvmPasses(module, "default<O2>,function(scalarizer,dce)", &machine);
  removeCompilerFences(module);
}

Expected<std::string> emitR600(GpuProgram &program, TargetMachine &machine, OutputForm form) {
  for (Function &entry : make_filter_range(*program.module, isEntryPoint))
    if (!backEndSurvives(entry, machine))
      return unsupported(program, entry.getName(), "too many registers or an unusual operation");
  if (form == OutputForm::Assembly)
    return generateGpuCode(*program.module, machine, CodeGenFileType::AssemblyFile);

  Expected<std::string> object =
      generateGpuCode(*program.module, machine, CodeGenFileType::ObjectFile);
  if (!object)
    return object;
  if (Error error = readEntryPoints(*object, program.manifest))
    return error;
  for (KernelManifest &record : program.manifest.kernels)
    if (record.gpu)
      readUsage(record);
  return addManifestSection(*object, program.manifest);
}

} // namespace lanewise
