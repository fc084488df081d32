#include "compiler/amdgpu/compile_amd.h"

#include "abi/amd_registers.h"
#include "compiler/amdgpu/amd_binary.h"
#include "compiler/amdgpu/amd_entry.h"
#include "compiler/amdgpu/amd_limits.h"
#include "compiler/amdgpu/amd_wave.h"
#include "compiler/amdgpu/assembler.h"
#include "compiler/amdgpu/listing.h"
#include "compiler/amdgpu/opaque_copy.h"
#include "compiler/amdgpu/r600.h"
#include "compiler/gpu/code_generation.h"
#include "compiler/gpu/lower_program.h"
#include "compiler/kernel/kernels.h"
#include "compiler/support/lld.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The largest group that AMD's own OpenCL allows a kernel by default. More would cap its
/// registers.
constexpr uint32_t kUsualGroupItems = 256;
constexpr uint32_t kCodeObjectVersion = 500;

/// A flag wins over an attribute in the IR, and that over the ABI's default.
void setModeAttributes(GpuProgram &program, const AmdProgramBits &bits) {
  const auto set = [&](Function &function, StringRef attribute, std::optional<uint32_t> flag) {
    if (flag || !function.hasFnAttribute(attribute))
      function.addFnAttr(attribute,
                         toStringRef(flag.value_or(program.target.family == TargetFamily::GcnHsa)));
  };
  for (Function &function : *program.module) {
    if (function.isDeclaration() || !amd::kIeeeMode.existsIn(program.target.generation))
      continue;
    set(function, "amdgpu-ieee", bits.ieeeMode);
    set(function, "amdgpu-dx10-clamp", bits.dx10Clamp);
  }
}

/// The range of sizes sets the register budget, and how much local memory a promoted private array
/// takes.
void setGroupSizeAttributes(Function &kernel, const KernelManifest &record) {
  const uint32_t most = *record.gpu->maxGroupItems;
  const bool isExact = record.attributes.requiredGroupSize && record.requiresUniformGroups;
  kernel.addFnAttr("amdgpu-flat-work-group-size",
                   formatv("{0},{1}", isExact ? most : 1, most).str());
  kernel.addFnAttr("uniform-work-group-size", toStringRef(record.requiresUniformGroups));
}

/// Without these promises many atomics become compare-and-swap loops.
void markAtomicsAsDeviceMemory(Module &module) {
  MDNode *yes = MDNode::get(module.getContext(), {});
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isa<AtomicRMWInst>(instruction)) {
        instruction.setMetadata("amdgpu.no.fine.grained.memory", yes);
        instruction.setMetadata("amdgpu.no.remote.memory", yes);
      }
}

/// Under directed rounding, fences keep constants from being folded. The back end gives their
/// results the wrong kind of register, so empty instructions take their place.
void replaceArithmeticFences(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *fence = dyn_cast<IntrinsicInst>(&instruction);
      if (!fence || fence->getIntrinsicID() != Intrinsic::arithmetic_fence)
        continue;
      IRBuilder<> builder(fence);
      fence->replaceAllUsesWith(emitOpaqueCopy(builder, fence->getArgOperand(0)));
      fence->eraseFromParent();
    }
}

/// The assembler would take a table named s0 for the register.
void renameLocalSymbols(Module &module) {
  for (GlobalObject &symbol : module.global_objects())
    if (symbol.hasLocalLinkage() && !symbol.getName().contains('.'))
      symbol.setName(symbol.getName().str() + ".cl");
}

Expected<std::string> emitGcn(GpuProgram &program, TargetMachine &machine, OutputForm form,
                              const AmdProgramBits &bits) {
  replaceArithmeticFences(*program.module);
  renameLocalSymbols(*program.module);
  Expected<std::string> code =
      generateGpuCode(*program.module, machine, CodeGenFileType::AssemblyFile);
  if (!code)
    return code;
  const std::string listing =
      completeListing(*code, *program.module, machine, bits, program.manifest);
  if (form == OutputForm::Assembly)
    return listing;

  code = assemble(listing, machine);
  if (!code)
    return code;
  if (program.target.family == TargetFamily::GcnConfig)
    return addManifestSection(*code, program.manifest);
  Expected<Bytes> linked = linkSharedObject(Bytes(code->begin(), code->end()), {});
  if (!linked)
    return linked.takeError();
  return addManifestSection(toStringRef(*linked), program.manifest);
}

} // namespace

Expected<std::string> compileForAmd(GpuProgram &program, OutputForm form,
                                    const AmdProgramBits &bits) {
  const TargetInfo &target = program.target;
  Module &module = *program.module;
  // A group that stays on one compute unit shares its cache, so a barrier need not invalidate it.
  const auto machine =
      createGpuMachine(tripleOf(target), target.name, target.generation >= 10 ? "+cumode" : "");
  if (Error error = checkAmdEntryPoints(program))
    return error;
  if (target.family == TargetFamily::R600)
    adoptR600Behaviour(program.manifest);

  if (Error error = lowerProgram(program, *machine, *makeAmdWave(target),
                                 {kUsualGroupItems, "workgroup", "agent"}))
    return error;
  module.setModuleFlag(Module::Error, "amdhsa_code_object_version", kCodeObjectVersion);
  setModeAttributes(program, bits);
  markAtomicsAsDeviceMemory(module);
  for (Function *kernel : kernelsOf(module)) {
    KernelManifest &record = recordOf(program.manifest, kernel->getName());
    setGroupSizeAttributes(*kernel, record);
    makeAmdEntry(*kernel, record, target);
  }

  if (target.family == TargetFamily::R600)
    optimiseForR600(module, *machine);
  else
    runLlvmPasses(module, "default<O3>", machine.get());
  if (Error error = checkAmdInstructions(program))
    return error;
  if (form == OutputForm::LlvmIr)
    return printIr(module);
  return target.family == TargetFamily::R600 ? emitR600(program, *machine, form)
                                             : emitGcn(program, *machine, form, bits);
}

} // namespace lanewise
