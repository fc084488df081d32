#include "compiler/gpu/lower_program.h"

#include "compiler/gpu/address_space_tests.h"
#include "compiler/gpu/implicit_buffer.h"
#include "compiler/gpu/link_library.h"
#include "compiler/gpu/wave_collectives.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/group_functions.h"
#include "compiler/kernel/kernels.h"
#include "compiler/kernel/printf.h"
#include "compiler/kernel/work_item_functions.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The library gives atomics and fences the scope "workgroup" or none, which would reach the host.
void setSyncScopes(Module &module, const LoweringOptions &options) {
  LLVMContext &context = module.getContext();
  const SyncScope::ID libraryGroup = context.getOrInsertSyncScopeID("workgroup");
  const SyncScope::ID group = context.getOrInsertSyncScopeID(options.groupScope);
  const SyncScope::ID device = context.getOrInsertSyncScopeID(options.deviceScope);
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      const std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&instruction);
      if (scope != SyncScope::System && scope != libraryGroup)
        continue;
      const bool isLocal = any_of(instruction.operands(), [&](const Value *operand) {
        return operand->getType() == pointerType(module, AddressSpace::Local);
      });
      setAtomicSyncScopeID(&instruction, isLocal || scope == libraryGroup ? group : device);
    }
}

/// A call costs a GPU a stack, and a register count fit for the worst callee.
void inlineAllThatMay(GpuProgram &program, TargetMachine &machine, const StringSet<> &outOfLine) {
  for (Function &function : *program.module) {
    if (function.isDeclaration())
      continue;
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    function.removeFnAttr("frame-pointer");
    function.removeFnAttr(Attribute::OptimizeNone);
    if (isEntryPoint(function) || outOfLine.contains(function.getName()))
      continue;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->removeFnAttr(Attribute::NoInline);
  }
  runLlvmPasses(*program.module,
                "function(sroa<modify-cfg>),always-inline,globaldce,"
                "function(sroa<modify-cfg>,early-cse,instsimplify,simplifycfg,adce)",
                &machine);
}

/// Those that the program itself marks. A kernel's twin may own local variables, which belong in
/// the kernel's own frame.
StringSet<> outOfLineFunctions(const Module &module) {
  StringSet<> names;
  for (const Function &function : module)
    if (function.hasFnAttribute(Attribute::NoInline) && !function.isDeclaration() &&
        !function.hasOptNone() && !function.getName().starts_with(kKernelBodyPrefix))
      names.insert(function.getName());
  return names;
}

uint32_t largestGroup(const KernelAttributes &attributes, uint32_t usual, uint32_t limit) {
  const auto volume = [](const GroupSize &size) { return uint64_t{size[0]} * size[1] * size[2]; };
  if (attributes.requiredGroupSize)
    return volume(*attributes.requiredGroupSize);
  return std::clamp<uint64_t>(volume(attributes.groupSizeHint.value_or(GroupSize{})), usual, limit);
}

} // namespace

Error lowerProgram(GpuProgram &program, TargetMachine &machine, const Wave &wave,
                   const LoweringOptions &options) {
  Module &module = *program.module;
  const StringSet<> outOfLine = outOfLineFunctions(module);
  if (Error error = lowerPrintf(module).takeError())
    return error;
  if (Error error = linkLibrary(module, machine.getTargetTriple()))
    return error;
  keepEntryPoints(module);

  lowerWorkItemFunctions(module);
  lowerGroupFunctions(module);
  lowerAddressSpaceTests(module);
  dropRestrictAcrossBarriers(module);
  defineCollectives(module, wave);
  inlineAllThatMay(program, machine, outOfLine);
  setSyncScopes(module, options);
  passImplicitBuffer(module);

  for (Function &entry : make_filter_range(module, isEntryPoint)) {
    KernelManifest &record = recordOf(program.manifest, entry.getName());
    record.gpu->waveWidth = wave.width();
    if (!record.isKernel)
      continue;
    record.gpu->maxGroupItems =
        largestGroup(record.attributes, options.usualGroupItems, program.target.maxGroupItems);
    reserveScratch(entry, divideCeil(*record.gpu->maxGroupItems, wave.width()));
  }
  return Error::success();
}

} // namespace lanewise
