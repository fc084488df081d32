#include "compiler/gpu/read_program.h"

#include "compiler/frontend/read_unit.h"
#include "compiler/gpu/link_library.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/manifest/build_manifest.h"
#include "compiler/kernel/replaced_builtins.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

bool mentionsAny(StringRef name, std::initializer_list<StringRef> parts) {
  return any_of(parts, [&](StringRef part) { return name.contains(part); });
}

/// Our scans need all of a wave's lanes.
bool worksOnSomeLanes(StringRef builtin, const Type &) {
  return builtin.contains("sub_group_") &&
         mentionsAny(builtin,
                     {"non_uniform", "clustered_reduce", "ballot", "elect", "_first", "_mask"});
}

bool isOnlyForCpu(StringRef builtin, const Type &) {
  return builtin.starts_with("intel_") || (builtin.starts_with("work_group_") &&
                                           mentionsAny(builtin, {"_mul", "_and", "_or", "_xor"}));
}

/// Only SPIR-V can say it, and there the vendor's driver decides.
std::string atomicsThatReachTheHost(const Instruction &instruction) {
  constexpr uint64_t kAllDevices = 3;
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration() ||
      !builtinNameOf(*callee).parameters.ends_with("12memory_scope"))
    return "";
  const auto *scope = dyn_cast<ConstantInt>(call->getArgOperand(call->arg_size() - 1));
  return scope && scope->equalsInt(kAllDevices) ? "memory_scope_all_svm_devices" : "";
}

Error checkKernels(const GpuProgram &program) {
  for (const KernelManifest &kernel : program.manifest.kernels) {
    for (const Argument &argument : kernel.arguments)
      if (argument.kind == ArgumentKind::Pipe || argument.kind == ArgumentKind::Queue)
        return unsupported(program, kernel.name, "the type of argument '" + argument.name + "'");
    if (const auto &size = kernel.attributes.requiredSubGroupSize; size && kernel.usesSubGroups &&
                                                                   program.target.waveWidth != 0 &&
                                                                   size != program.target.waveWidth)
      return unsupported(program, kernel.name, "sub-groups of " + Twine(*size));
    if (kernel.isKernel && !constructorsOf(*program.module).empty())
      return unsupported(program, kernel.name, "a program-scope constructor");
  }
  return Error::success();
}

std::string wideIntegers(const Instruction &instruction) {
  return instruction.getType()->getScalarType()->isIntegerTy(128) ? "128-bit integers" : "";
}

std::unique_ptr<Module> readModule(const SourceUnit &unit, const BuildOptions &options,
                                   const TargetInfo &target, LLVMContext &context, Reply &reply) {
  if (unit.language != Language::OpenClC)
    return readUnit(unit, options, {.triple = tripleOf(target).str()}, context, reply);
  if (auto module =
          readUnit(unit, options, {.withoutFeatures = target.missingFeatures()}, context, reply))
    return module;
  // If only a missing feature is at fault, a later step can say which kernel needs it, or find that
  // none does.
  Reply lenient;
  auto module = readUnit(unit, options, {}, context, lenient);
  if (module)
    reply = std::move(lenient);
  return module;
}

/// No GPU can call an entry point. Clang gives each kernel a callable twin, but IR need not.
void separateCalledKernels(Module &module) {
  const auto isCall = [](const Use &use) { return isa<CallBase>(use.getUser()); };
  for (Function *kernel : kernelsOf(module)) {
    if (none_of(kernel->uses(), isCall))
      continue;
    ValueToValueMapTy copies;
    Function *body = CloneFunction(kernel, copies);
    body->setName(kKernelBodyPrefix + kernel->getName());
    body->setLinkage(GlobalValue::InternalLinkage);
    body->setCallingConv(module.getTargetTriple().isSPIR() ? CallingConv::SPIR_FUNC
                                                           : CallingConv::C);
    kernel->replaceUsesWithIf(body, isCall);
    for (User *call : body->users())
      cast<CallBase>(call)->setCallingConv(body->getCallingConv());
  }
}

void adoptManifest(GpuProgram &program) {
  ProgramManifest &manifest = program.manifest;
  // A GPU's loader places and initialises program-scope variables itself.
  manifest.variableBytes = 0;
  manifest.variableAlignment = 1;
  manifest.hostVariables.clear();
  erase_if(manifest.kernels,
           [&](auto &record) { return !program.module->getFunction(record.name); });
  for (auto [id, record] : enumerate(manifest.kernels)) {
    record.id = id;
    erase_if(record.implicitArguments,
             [](auto &argument) { return argument.value == ImplicitValue::ProgramVariables; });
    if (isEntryPoint(*program.module->getFunction(record.name)))
      record.gpu.emplace();
  }
}

} // namespace

Error adoptModule(GpuProgram &program) {
  Module &module = *program.module;
  const TargetInfo &target = program.target;
  if (Error error = checkCalls(module, isLinkable))
    return error;
  StripDebugInfo(module);
  separateCalledKernels(module);
  for (Function &entry : make_filter_range(module, isEntryPoint))
    entry.setLinkage(GlobalValue::ExternalLinkage);
  if (Error error = buildManifest(module, target.name, {target.maxGroupItems, target.maxGroupItems})
                        .moveInto(program.manifest))
    return error;
  adoptManifest(program);
  if (Error error = checkKernels(program))
    return error;
  keepEntryPoints(module);
  if (Error error = refuseBuiltins(program, isOnlyForCpu))
    return error;
  if (Error error = refuseBuiltins(program, worksOnSomeLanes))
    return error;
  return refuseFeatures(program, target.family == TargetFamily::SpirV ? wideIntegers
                                                                      : atomicsThatReachTheHost);
}

Expected<GpuProgram> readGpuProgram(const SourceUnit &unit, const BuildOptions &options,
                                    const TargetInfo &target, LLVMContext &context, Reply &reply) {
  GpuProgram program{.target = target, .module = readModule(unit, options, target, context, reply)};
  if (!program.module)
    return program;
  restoreUnreplacedBuiltins(*program.module);
  if (Error error = adoptModule(program))
    return error;
  return program;
}

} // namespace lanewise
