#include "compiler/service/compile_for_target.h"

#include "abi/cpu_launch.h"
#include "abi/program_binary.h"
#include "compiler/amdgpu/compile_amd.h"
#include "compiler/frontend/read_spirv.h"
#include "compiler/gpu/code_generation.h"
#include "compiler/gpu/read_program.h"
#include "compiler/nvptx/compile_ptx.h"
#include "compiler/service/build_program.h"
#include "compiler/service/build_variant.h"
#include "compiler/service/cpu_targets.h"
#include "compiler/spirv/compile_spirv.h"
#include "compiler/support/failure.h"

#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace lanewise {
namespace {

Bytes toBytes(StringRef text) { return {text.begin(), text.end()}; }

/// Puts one variant of each kernel in `listing`, under the kernel's name.
Error lowerEachKernel(const TargetRequest &request, const ProgramImage &program,
                      const CpuTarget &target, Module &listing) {
  for (const KernelManifest &kernel : program.manifest.kernels) {
    if (!kernel.isVisible())
      continue;
    const VariantRequest variant{.bitcode = program.bitcode,
                                 .kernel = kernel,
                                 .cpu = request.cpu,
                                 .key = typicalKey(kernel, request.lanes)};
    StepDumper dumper(variant);
    VariantInfo info;
    auto module = lowerVariant(variant, target, listing.getContext(), dumper, info);
    if (!module)
      return module.takeError();
    (*module)->getFunction(kEntrySymbol)->setName(kernel.name);
    if (Linker::linkModules(listing, std::move(*module)))
      return failure("the kernels cannot be put in one listing");
  }
  return Error::success();
}

Error compileForCpu(const TargetRequest &request, LLVMContext &context, Reply &reply) {
  if (Error error = compileProgram({request.unit}, context, reply))
    return error;
  if (reply.outcome != Outcome::Success)
    return Error::success();
  if (request.form == OutputForm::Binary) {
    reply.code = writeProgramBinary(reply.program);
    return Error::success();
  }

  Expected<const CpuTarget &> target = cpuTarget(request.cpu, Effort::Tuned);
  if (!target)
    return target.takeError();
  Module listing(request.unit.name, context);
  listing.setTargetTriple(target->machine().getTargetTriple());
  listing.setDataLayout(target->machine().createDataLayout());
  if (Error error = lowerEachKernel(request, reply.program, *target, listing))
    return error;
  reply.code = request.form == OutputForm::LlvmIr
                   ? toBytes(printIr(listing))
                   : target->emitCode(listing, CodeGenFileType::AssemblyFile);
  return Error::success();
}

Expected<std::string> compileForGpu(GpuProgram &program, const TargetRequest &request) {
  if (program.target.isAmd())
    return compileForAmd(program, request.form, request.amd);
  if (program.target.family == TargetFamily::Nvptx)
    return compileForNvidia(program, request.form);
  Expected<std::string> code = compileForSpirV(program, request.form);
  if (code && request.form == OutputForm::Binary)
    if (Error error = validateSpirV(*code))
      return error;
  return code;
}

} // namespace

Error compileForTarget(const TargetRequest &request, LLVMContext &context, Reply &reply) {
  const TargetInfo *target = findTarget(request.target);
  if (!target)
    return failure("there is no target '" + request.target + "'");
  if (target->family == TargetFamily::Cpu)
    return compileForCpu(request, context, reply);

  Expected<BuildOptions> options = parseBuildOptions(request.unit.options);
  if (!options) {
    reply.outcome = Outcome::InvalidOptions;
    return options.takeError();
  }
  Expected<GpuProgram> program = readGpuProgram(request.unit, *options, *target, context, reply);
  if (!program || !program->module)
    return program.takeError();
  Expected<std::string> code = compileForGpu(*program, request);
  if (!code)
    return code.takeError();
  reply.code = toBytes(*code);
  reply.outcome = Outcome::Success;
  return Error::success();
}

} // namespace lanewise
