#include "compiler/spirv/compile_spirv.h"

#include "compiler/gpu/code_generation.h"
#include "compiler/kernel/kernels.h"
#include "compiler/spirv/spirv_binary.h"
#include "compiler/spirv/standard_builtins.h"
#include "compiler/spirv/variable_types.h"
#include "compiler/support/failure.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The newest version that every OpenCL driver with SPIR-V reads.
constexpr StringLiteral kTriple = "spirv64v1.2-unknown-unknown";

/// The driver supplies all implicit values, and applies -cl-denorms-are-zero when it is given that.
Error adoptDriverBehaviour(GpuProgram &program) {
  for (KernelManifest &record : program.manifest.kernels) {
    if (record.gpu && !record.floatMode.roundsToNearest())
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

/// The back end merges two integer casts in a row, and loses the type of the result.
void separateCasts(Module &module) {
  const auto isIntegerCast = IsaPred<TruncInst, ZExtInst, SExtInst>;
  for (Function &function : module)
    for (Instruction &cast : instructions(function))
      if (isIntegerCast(&cast) && isIntegerCast(cast.getOperand(0))) {
        Value *inner = cast.getOperand(0);
        cast.setOperand(0, BinaryOperator::CreateOr(inner, Constant::getNullValue(inner->getType()),
                                                    "", cast.getIterator()));
      }
}

/// The back end looks for the type of a printf format in the wrong function, and so may stop for
/// want of this extension. No format needs it: it is allowed, and then taken out of the result.
constexpr StringLiteral kPrintfExtension = "SPV_EXT_relaxed_printf_string_address_space";

void allowPrintfExtension() {
  cl::Option &extensions = *cl::getRegisteredOptions().lookup("spirv-ext");
  extensions.addOccurrence(0, extensions.ArgStr, ("+" + kPrintfExtension).str());
}

Expected<std::string> emitAssembly(Module &module, TargetMachine &machine) {
  Expected<std::string> text = generateGpuCode(module, machine, CodeGenFileType::AssemblyFile);
  if (!text)
    return text;
  const auto [before, after] =
      StringRef(*text).split(("\tOpExtension \"" + kPrintfExtension + "\"\n").str());
  return (before + after).str();
}

} // namespace

Expected<std::string> compileForSpirV(GpuProgram &program, OutputForm form) {
  Module &module = *program.module;
  allowPrintfExtension();
  const auto machine = createGpuMachine(Triple(kTriple), "", "", CodeGenOptLevel::None);
  if (Error error = adoptDriverBehaviour(program))
    return error;
  if (Error error = useStandardBuiltins(program))
    return error;
  inlineKernelBodies(module);
  separateCasts(module);
  pinVariableTypes(module);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  if (form == OutputForm::LlvmIr)
    return printIr(module);
  if (form == OutputForm::Assembly)
    return emitAssembly(module, *machine);
  Expected<std::string> binary = generateGpuCode(module, *machine, CodeGenFileType::ObjectFile);
  if (!binary)
    return binary;
  SpirVModule spirv = SpirVModule::read(arrayRefFromStringRef(*binary)).value();
  replaceStandIns(spirv);
  if (const std::string name = firstImportedFunction(spirv); !name.empty())
    return failure("the program calls " + demangle(name) + ", which SPIR-V has no instruction for");
  removeExtension(spirv, kPrintfExtension);
  useStrictForms(spirv);
  addManifestStrings(spirv, program.manifest);
  return std::string(reinterpret_cast<const char *>(spirv.words().data()),
                     spirv.words().size_bytes());
}

} // namespace lanewise
