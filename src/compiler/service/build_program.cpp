#include "compiler/service/build_program.h"

#include "abi/cpu_launch.h"
#include "abi/targets.h"
#include "compiler/cpu/services/services.h"
#include "compiler/frontend/read_unit.h"
#include "compiler/kernel/blocks.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/manifest/build_manifest.h"
#include "compiler/kernel/replaced_builtins.h"
#include "compiler/library/link_builtins.h"
#include "compiler/support/bitcode.h"
#include "compiler/support/failure.h"
#include "compiler/support/limits.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

Expected<BuildOptions> parseCompileOptions(StringRef text, const TargetInfo &target) {
  Expected<BuildOptions> options = parseBuildOptions(text);
  if (!options)
    return options;
  if (options->createLibrary)
    return failure("-create-library is an option for linking, not for compiling");
  FloatMode &mode = options->floatMode;
  const bool isCpu = target.family == TargetFamily::Cpu;
  if (isCpu && options->denormsAreZero)
    mode.f64.denormals = mode.f32.denormals;
  if (isCpu && mode.f32 != mode.f64)
    return failure("the CPU has one rounding and denormal mode for single and double precision, "
                   "so the two must be the same");
  // Any program may be launched in checked mode, even from a binary that was saved long before.
  options->lineTables = true;
  // See restorePlainCasts() for the first. On the CPU, infinities work under any options.
  options->clangArguments.insert(options->clangArguments.begin(),
                                 {"-fno-strict-float-cast-overflow", "-Wno-nan-infinity-disabled"});
  return options;
}

Expected<BuildOptions> parseLinkOptions(StringRef text) {
  Expected<BuildOptions> options = parseBuildOptions(text);
  if (options && !options->floatMode.roundsToNearest())
    return failure("a rounding mode is an option for compiling, not for linking");
  return options;
}

Error checkMemoryLimits(const ProgramManifest &manifest) {
  const auto check = [](const Twine &user, uint64_t bytes, StringRef memory, uint64_t limit) {
    return bytes <= limit ? Error::success()
                          : failure(formatv("{0} needs {1} bytes of {2}, over the limit of {3} MiB",
                                            user.str(), bytes, memory, limit >> 20));
  };
  for (const KernelManifest &kernel : manifest.kernels) {
    if (!kernel.isKernel)
      continue;
    const std::string name = "kernel '" + kernel.name + "'";
    if (Error error =
            check(name, kernel.privateBytes, "private memory for each work-item", kMaxPrivateBytes))
      return error;
    if (Error error = check(name, kernel.constantBytes, "constants", kMaxStaticDataBytes))
      return error;
  }
  return check("the program", manifest.variableBytes, "variables", kMaxStaticDataBytes);
}

/// Clang folds the cast of a literal that is out of range to poison, unless it is told to write
/// saturating casts. Made plain again, they give what the same value would at run time.
void restorePlainCasts(Module &module) {
  for (Function &function : module) {
    const bool isSigned = function.getIntrinsicID() == Intrinsic::fptosi_sat;
    if (!isSigned && function.getIntrinsicID() != Intrinsic::fptoui_sat)
      continue;
    for (User *call : make_early_inc_range(function.users()))
      ReplaceInstWithInst(cast<Instruction>(call),
                          CastInst::Create(isSigned ? Instruction::FPToSI : Instruction::FPToUI,
                                           call->getOperand(0), call->getType()));
  }
}

bool isProvided(const Function &declaration) {
  return cpu::isRuntimeService(declaration) || isBuiltin(declaration);
}

Error finish(Module &module, BinaryKind kind, Reply &reply) {
  if (kind == BinaryKind::Executable) {
    restoreUnreplacedBuiltins(module);
    separateBlocks(module);
    if (Error error = checkCalls(module, isProvided))
      return error;
    if (Error error = buildManifest(module, "cpu", {kMaxGroupItems, kMaxGroupItems})
                          .moveInto(reply.program.manifest))
      return error;
    if (Error error = checkMemoryLimits(reply.program.manifest))
      return error;
  }
  reply.program.kind = kind;
  reply.program.bitcode = writeBitcode(module);
  reply.outcome = Outcome::Success;
  return Error::success();
}

} // namespace

Error compileProgram(const CompileRequest &request, LLVMContext &context, Reply &reply) {
  const TargetInfo *target = findTarget(request.target);
  if (!target)
    return failure("there is no target '" + request.target + "'");
  Expected<BuildOptions> options = parseCompileOptions(request.unit.options, *target);
  if (!options) {
    reply.outcome = Outcome::InvalidOptions;
    return options.takeError();
  }
  const std::unique_ptr<Module> module = readUnit(
      request.unit, *options, {.withoutFeatures = target->missingFeatures()}, context, reply);
  if (!module)
    return Error::success();
  if (request.unit.language == Language::OpenClC)
    restorePlainCasts(*module);
  // Every variant would start with this, and it makes the saved program much smaller. SROA would go
  // further, and delete the stray accesses that checked mode is to find.
  if (options->optimise || !options->debugInfo)
    runLlvmPasses(*module, "function(mem2reg)", nullptr);
  runLlvmPasses(*module, "function(lower-expect,lower-constant-intrinsics)", nullptr);
  return finish(*module, request.output, reply);
}

Error linkProgram(const LinkRequest &request, LLVMContext &context, Reply &reply) {
  Expected<BuildOptions> options = parseLinkOptions(request.options);
  if (!options) {
    reply.outcome = Outcome::InvalidOptions;
    return options.takeError();
  }
  Module linked("program", context);
  Linker linker(linked);
  for (const Bytes &bitcode : request.bitcodes) {
    Expected<std::unique_ptr<Module>> part = parseBitcodeFile(asBuffer(bitcode), context);
    if (!part)
      return part.takeError();
    // The linker would drop an inline definition that only a later part calls.
    for (Function &function : **part)
      if (function.hasLinkOnceLinkage())
        function.setLinkage(GlobalValue::WeakODRLinkage);
    if (linker.linkInModule(std::move(*part)))
      return Error::success();
  }
  return finish(linked, options->createLibrary ? BinaryKind::Library : BinaryKind::Executable,
                reply);
}

} // namespace lanewise
