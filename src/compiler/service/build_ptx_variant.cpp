#include "compiler/service/build_ptx_variant.h"

#include "compiler/gpu/read_program.h"
#include "compiler/kernel/program_variables.h"
#include "compiler/nvptx/compile_ptx.h"
#include "compiler/service/step_dumper.h"
#include "compiler/support/bitcode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Any kernel can run, whatever PTX would make of its name.
void nameForPtx(Function &kernel) {
  std::string name = "cl_" + kernel.getName().str();
  std::ranges::replace_if(name, std::not_fn(isAlnum), '_');
  kernel.setName(name);
}

void assume(const VariantKey &key, Function &kernel, KernelManifest &record) {
  record.attributes.requiredGroupSize = key.localSize;
  record.requiresUniformGroups = key.uniformGroups;
  for (const auto [parameter, argument] : zip(kernel.args(), record.arguments))
    if (key.disjointBuffers && argument.kind == ArgumentKind::Pointer)
      parameter.addAttr(Attribute::NoAlias);
}

} // namespace

Error buildPtxVariant(const VariantRequest &request, const TargetInfo &target, LLVMContext &context,
                      Reply &reply) {
  GpuProgram program{.target = target};
  if (Error error =
          getLazyBitcodeModule(asBuffer(request.bitcode), context).moveInto(program.module))
    return error;
  const VariableLayout variables = layOutProgramVariables(*program.module);
  if (Error error = extractKernel(*program.module, request.kernel.name, variables))
    return error;
  Function &kernel = *program.module->getFunction(request.kernel.name);
  nameForPtx(kernel);
  // A kernel that this one calls is no entry point here.
  for (Function &other : *program.module)
    if (&other != &kernel && isEntryPoint(other))
      other.setCallingConv(CallingConv::SPIR_FUNC);
  if (Error error = adoptModule(program))
    return error;
  lowerProgramVariables(variables);
  assume(request.key, kernel, recordOf(program.manifest, kernel.getName()));

  Expected<std::string> ptx = compileForNvidia(program, OutputForm::Binary, request.key);
  if (!ptx)
    return ptx.takeError();
  reply.code.assign(ptx->begin(), ptx->end());
  if (StepDumper dumper(request); dumper.isEnabled()) {
    dumper("optimised", *program.module);
    dumper.write("ptx", reply.code);
    if (Error error = dumper.takeError())
      return error;
  }
  reply.program.manifest = std::move(program.manifest);
  reply.outcome = Outcome::Success;
  return Error::success();
}

} // namespace lanewise
