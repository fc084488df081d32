#include "compiler/spirv/compile_spirv.h"

#include "compiler/gpu/code_generation.h"
#include "compiler/gpu/lower_program.h"
#include "compiler/kernel/kernels.h"
#include "compiler/spirv/spirv_binary.h"
#include "compiler/spirv/standard_builtins.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The newest version that every OpenCL driver with SPIR-V reads.
constexpr StringLiteral kTriple = "spirv64v1.2-unknown-unknown";

/// The driver supplies all implicit values, and applies -cl-denorms-are-zero when it is given that.
Error adoptDriverBehaviour(GpuProgram &program) {
  for (KernelManifest &record : program.manifest.kernels) {
    if (record.gpu && (record.floatMode.f32.rounding != Rounding::Nearest ||
                       record.floatMode.f64.rounding != Rounding::Nearest))
      return unsupported(program, record.name, "directed rounding");
    for (ImplicitArgument &argument : record.implicitArguments)
      argument.registerName = "built-in";
  }
  return Error::success();
}

void inlineKernelBodies(Module &module) {
  for (Function &function : module)
    if (function.getName().starts_with(kKernelBodyPrefix)) {
      function.removeFnAttr(Attribute::NoInline);
      function.addFnAttr(Attribute::AlwaysInline);
    }
  runLlvmPasses(module, "always-inline,globaldce,function(mem2reg,simplifycfg)", nullptr);
}

/// The back end looks up the type of each printf's format among the values of the module's last
/// function, and stops if it finds a pointer there that is not to constant memory.
void endWithEmptyFunction(Module &module) {
  LLVMContext &context = module.getContext();
  Function *last = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                    GlobalValue::InternalLinkage, "lanewise.last", module);
  last->setCallingConv(CallingConv::SPIR_FUNC);
  ReturnInst::Create(context, BasicBlock::Create(context, "", last));
}

} // namespace

Expected<std::string> compileForSpirV(GpuProgram &program, OutputForm form) {
  Module &module = *program.module;
  const auto machine = createGpuMachine(Triple(kTriple), "", "", CodeGenOptLevel::None);
  if (Error error = adoptDriverBehaviour(program))
    return error;
  keepEntryPoints(module);
  if (Error error = useStandardBuiltins(program))
    return error;
  inlineKernelBodies(module);
  if (module.getFunction("printf"))
    endWithEmptyFunction(module);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  if (form == OutputForm::LlvmIr)
    return printIr(module);
  if (form == OutputForm::Assembly)
    return generateGpuCode(module, *machine, CodeGenFileType::AssemblyFile);
  Expected<std::string> binary = generateGpuCode(module, *machine, CodeGenFileType::ObjectFile);
  if (!binary)
    return binary;
  return addManifestStrings(*binary, program.manifest);
}

} // namespace lanewise
