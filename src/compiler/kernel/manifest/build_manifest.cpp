// Lowers a copy of the program far enough that everything a kernel needs shows as an implicit query
// or a collective. The built-in library stays out of it, because most kernels of a large program
// are never launched and linking it is the costly part.
#include "compiler/kernel/manifest/build_manifest.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/blocks.h"
#include "compiler/kernel/collectives.h"
#include "compiler/kernel/group_functions.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/kernel/manifest/arguments.h"
#include "compiler/kernel/manifest/lock_step.h"
#include "compiler/kernel/manifest/resources.h"
#include "compiler/kernel/printf.h"
#include "compiler/kernel/program_options.h"
#include "compiler/kernel/program_variables.h"
#include "compiler/kernel/work_item_functions.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <bitset>

using namespace llvm;

namespace lanewise {
namespace {

/// What a function needs, its callees included.
struct Needs {
  std::bitset<32> implicitValues;
  bool usesCollectives = false;
  bool usesSubGroups = false;
  bool usesGridBarrier = false;
  bool usesDeviceQueue = false;
  /// Along the deepest chain of calls.
  uint64_t privateBytes = 0;

  void add(ImplicitValue value) { implicitValues.set(static_cast<size_t>(value)); }
  bool has(ImplicitValue value) const { return implicitValues.test(static_cast<size_t>(value)); }
};

class NeedsAnalysis {
public:
  explicit NeedsAnalysis(Module &module) {
    // Lowering will leave no trace of this function.
    for (const Function &function : module)
      if (function.isDeclaration() && builtinNameOf(function).name == "grid_barrier")
        for (const User *user : function.users())
          if (const auto *call = dyn_cast<CallInst>(user))
            gridBarrierCallers.insert(call->getFunction());
  }

  Needs of(const Function &function) {
    // The empty entry ends recursion among functions that no kernel reaches.
    if (const auto [known, isNew] = results.try_emplace(&function); !isNew)
      return known->second;
    Needs needs{.usesGridBarrier = gridBarrierCallers.contains(&function)};
    uint64_t ownBytes = 0;
    for (const Instruction &instruction : instructions(function)) {
      if (const auto *call = dyn_cast<CallInst>(&instruction))
        addCall(*call, needs);
      else if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
        if (const auto size = variable->getAllocationSize(function.getDataLayout()))
          ownBytes = SaturatingAdd(ownBytes, size->getFixedValue());
    }
    needs.privateBytes = SaturatingAdd(needs.privateBytes, ownBytes);
    return results[&function] = needs;
  }

private:
  void addCall(const CallInst &call, Needs &needs) {
    const Function *callee = call.getCalledFunction();
    if (const std::optional<ImplicitQuery> query = asImplicitQuery(call)) {
      needs.add(query->value);
    } else if (const std::optional<Collective> collective = asCollective(call)) {
      needs.usesCollectives = true;
      needs.usesSubGroups |= collective->scope == CollectiveScope::SubGroup;
    } else if (callee && callee->isDeclaration()) {
      addLibraryCall(builtinNameOf(*callee).name, needs);
    } else if (callee) {
      const Needs inner = of(*callee);
      needs.implicitValues |= inner.implicitValues;
      needs.usesCollectives |= inner.usesCollectives;
      needs.usesSubGroups |= inner.usesSubGroups;
      needs.usesGridBarrier |= inner.usesGridBarrier;
      needs.usesDeviceQueue |= inner.usesDeviceQueue;
      needs.privateBytes = std::max(needs.privateBytes, inner.privateBytes);
    }
  }

  /// Work-items share out an asynchronous copy or a block, and share a group's pipe reservation.
  static void addLibraryCall(StringRef name, Needs &needs) {
    if (name.starts_with("async_work_group") || name == "wait_group_events" ||
        name.starts_with("__work_group_")) {
      needs.add(ImplicitValue::LocalId);
      needs.add(ImplicitValue::LocalSize);
      needs.usesCollectives = true;
    }
    if (name.starts_with("intel_sub_group_block_") || name.starts_with("__sub_group_"))
      for (const auto value : {ImplicitValue::LocalId, ImplicitValue::LocalSize,
                               ImplicitValue::EnqueuedLocalSize, ImplicitValue::SubGroupWidth})
        needs.add(value);
    needs.usesDeviceQueue |= usesDeviceQueue(name);
  }

  SmallPtrSet<const Function *, 4> gridBarrierCallers;
  DenseMap<const Function *, Needs> results;
};

KernelManifest describeFunction(const Function &function, const Needs &needs) {
  using enum ImplicitValue;
  KernelManifest manifest{.name = function.getName().str(),
                          .isKernel = isKernel(function),
                          .floatMode = programOptionsOf(function).floatMode,
                          .privateBytes = needs.privateBytes,
                          .usesSubGroups = needs.usesSubGroups || needs.has(SubGroupWidth),
                          .usesGridBarrier = needs.usesGridBarrier,
                          .usesDeviceQueue = needs.usesDeviceQueue};
  for (size_t value = 0; value < needs.implicitValues.size(); ++value)
    if (needs.implicitValues.test(value))
      manifest.implicitArguments.push_back({.value = static_cast<ImplicitValue>(value)});
  manifest.observesGroups =
      needs.usesCollectives || manifest.usesSubGroups ||
      any_of(std::array{LocalId, GroupId, LocalSize, EnqueuedLocalSize, GroupCount},
             [&](ImplicitValue value) { return needs.has(value); });
  return manifest;
}

void addVariableSizes(const Reach &reach, KernelManifest &manifest) {
  for (const GlobalVariable *variable : reach.variables) {
    const bool isLocal =
        addressSpaceOf(*variable->getParent(), variable->getAddressSpace()) == AddressSpace::Local;
    uint64_t &bytes = isLocal ? manifest.localBytes : manifest.constantBytes;
    bytes = alignTo(bytes, variable->getAlign().valueOrOne()) +
            variable->getDataLayout().getTypeAllocSize(variable->getValueType());
  }
}

Error describeKernel(Function &kernel, GroupSizeLimit limit, KernelManifest &manifest) {
  if (Error error = readKernelAttributes(kernel, limit).moveInto(manifest.attributes))
    return error;
  if (Error error = describeArguments(kernel, manifest))
    return error;
  Expected<Reach> reach = reachOf(&kernel);
  if (!reach)
    return reach.takeError();
  traceResources(*reach, manifest);
  addVariableSizes(*reach, manifest);
  manifest.requiresUniformGroups =
      kernel.getFnAttribute("uniform-work-group-size").getValueAsString() == "true";
  const bool hasLocalMemory =
      manifest.localBytes != 0 || any_of(manifest.arguments, [](const Argument &argument) {
        return argument.kind == ArgumentKind::LocalPointer;
      });
  manifest.observesGroups |= hasLocalMemory;
  manifest.expectsLockStep = hasLocalMemory && expectsLockStep(*reach);
  // Its blocks may reach whatever it can.
  manifest.usesDefaultResource |= manifest.usesDeviceQueue;
  return Error::success();
}

bool isExportedFunction(const Function &function) {
  return !function.isDeclaration() && !isKernel(function) && function.hasExternalLinkage() &&
         !function.getName().starts_with(kKernelBodyPrefix);
}

} // namespace

Expected<ProgramManifest> buildManifest(const Module &program, StringRef target,
                                        GroupSizeLimit limit) {
  const std::unique_ptr<Module> module = CloneModule(program);
  ProgramManifest manifest{.target = target.str()};
  NeedsAnalysis needs(*module);

  // Before SROA, so that the table holds every string that a later lowering might refer to.
  if (Error error = lowerPrintf(*module).moveInto(manifest.printfFormats))
    return error;
  const VariableLayout variables = layOutProgramVariables(*module);
  manifest.variableBytes = variables.bytes;
  manifest.variableAlignment = variables.alignment.value();
  manifest.hostVariables = hostVariablesOf(variables);
  if (variables.bytes != 0 && !module->getFunction(kVariableInitialiser))
    addVariableInitialiser(*module, variables);
  lowerProgramVariables(variables);
  runLlvmPasses(*module, "function(sroa<preserve-cfg>)", nullptr);
  lowerWorkItemFunctions(*module);
  lowerGroupFunctions(*module);

  for (Function *kernel : kernelsOf(*module)) {
    manifest.kernels.push_back(describeFunction(*kernel, needs.of(*kernel)));
    if (Error error = describeKernel(*kernel, limit, manifest.kernels.back()))
      return error;
  }
  for (const Function &function : make_filter_range(*module, isExportedFunction))
    manifest.kernels.push_back(describeFunction(function, needs.of(function)));
  for (auto [id, record] : enumerate(manifest.kernels))
    record.id = id;
  return manifest;
}

} // namespace lanewise
