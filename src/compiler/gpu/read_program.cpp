#include "compiler/gpu/read_program.h"

#include "abi/features.h"
#include "compiler/frontend/read_unit.h"
#include "compiler/gpu/link_library.h"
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

Error checkKernels(const GpuProgram &program) {
  for (const KernelManifest &kernel : program.manifest.kernels) {
    for (const Argument &argument : kernel.arguments)
      if (argument.kind == ArgumentKind::Pipe || argument.kind == ArgumentKind::Queue ||
          StringRef(argument.baseTypeName).ends_with("_depth_t"))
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

bool lacks(const TargetInfo &target, StringRef feature) {
  const auto mentions = [&](std::initializer_list<StringRef> parts) {
    return mentionsAny(feature, parts);
  };
  if (mentions({"subgroup_ballot", "subgroup_clustered", "subgroup_non_uniform", "all_devices",
                "cl_intel_", "uniform_arithmetic", "kernel_clock", "pipes", "device_enqueue",
                "depth_images", "srgb"}))
    return true;
  switch (target.family) {
  case TargetFamily::R600:
    return mentions({"fp64", "fp16", "int64_", "generic", "program_scope", "_atomic_add",
                     "_atomic_min_max", "float_atomics", "int128"});
  case TargetFamily::GcnConfig:
    return mentions({"generic"});
  case TargetFamily::SpirV:
    // Each needs an extension of SPIR-V, or a later version.
    return mentions({"cl_khr_subgroup_", "bit_ops", "_atomic_add", "_atomic_min_max",
                     "float_atomics", "int128"});
  default:
    return false;
  }
}

std::vector<std::string> featuresMissingFrom(const TargetInfo &target) {
  std::vector<std::string> names(kLanguageFeatures.begin(), kLanguageFeatures.end());
  for (const Extension &extension : kExtensions)
    names.emplace_back(extension.name);
  names.emplace_back("__int128");
  erase_if(names, [&](const std::string &name) { return !lacks(target, name); });
  return names;
}

std::unique_ptr<Module> readModule(const SourceUnit &unit, const BuildOptions &options,
                                   const TargetInfo &target, LLVMContext &context, Reply &reply) {
  if (unit.language != Language::OpenClC)
    return readUnit(unit, options, {.triple = tripleOf(target).str()}, context, reply);
  if (auto module =
          readUnit(unit, options, {.withoutFeatures = featuresMissingFrom(target)}, context, reply))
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
  erase_if(manifest.kernels, [](auto &record) { return record.name == kVariableInitialiser; });
  for (auto [id, record] : enumerate(manifest.kernels)) {
    record.id = id;
    erase_if(record.implicitArguments,
             [](auto &argument) { return argument.value == ImplicitValue::ProgramVariables; });
    if (isEntryPoint(*program.module->getFunction(record.name)))
      record.gpu.emplace();
  }
}

} // namespace

Expected<GpuProgram> readGpuProgram(const SourceUnit &unit, const BuildOptions &options,
                                    const TargetInfo &target, LLVMContext &context, Reply &reply) {
  GpuProgram program{.target = target, .module = readModule(unit, options, target, context, reply)};
  if (!program.module)
    return program;
  Module &module = *program.module;
  restoreUnreplacedBuiltins(module);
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
  if (target.family == TargetFamily::SpirV)
    if (Error error = refuseFeatures(program, wideIntegers))
      return error;
  return program;
}

} // namespace lanewise
