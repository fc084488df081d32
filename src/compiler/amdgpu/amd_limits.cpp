#include "compiler/amdgpu/amd_limits.h"

#include "compiler/kernel/address_spaces.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace lanewise {
namespace {

bool involves(const Instruction &instruction, function_ref<bool(Type *)> matches) {
  return matches(instruction.getType()->getScalarType()) ||
         any_of(instruction.operands(), [&](const Value *operand) {
           return !isa<Function, InlineAsm>(operand) &&
                  matches(operand->getType()->getScalarType());
         });
}

/// Without HSA nothing tells a kernel where local and private memory lie in the flat address space.
std::string missingWithoutHsa(const Instruction &instruction) {
  Type *generic = pointerType(*instruction.getModule(), AddressSpace::Generic);
  if (involves(instruction, [&](Type *type) { return type == generic; }))
    return "generic pointers whose address space is known only at run time";
  return "";
}

bool isWritableVariable(const Value *operand) {
  const auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(operand));
  return variable && addressSpaceOf(*variable->getParent(), variable->getAddressSpace()) ==
                         AddressSpace::Global;
}

std::string missingFromR600(const Instruction &instruction) {
  if (involves(instruction, [](Type *type) { return type->isDoubleTy(); }))
    return "double precision";
  if (const auto *call = dyn_cast<CallInst>(&instruction); call && !isa<IntrinsicInst>(call))
    return "function calls (to '" + demangle(call->getCalledOperand()->getName()) + "')";
  if (instruction.isAtomic() &&
      involves(instruction, [](Type *type) { return type->isIntegerTy(64); }))
    return "64-bit atomics";
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && !instruction.use_empty() &&
      instruction.getOperand(0)->getType() ==
          pointerType(*instruction.getModule(), AddressSpace::Global))
    return "printf or the result of an atomic on global memory";
  if (const auto *fence = dyn_cast<FenceInst>(&instruction);
      fence && fence->getSyncScopeID() != SyncScope::SingleThread)
    return "a memory fence without a barrier";
  if (any_of(instruction.operands(), isWritableVariable))
    return "program-scope variables";
  return missingWithoutHsa(instruction);
}

} // namespace

Error checkAmdEntryPoints(const GpuProgram &program) {
  for (const KernelManifest &entry : program.manifest.kernels) {
    if (!entry.gpu)
      continue;
    if (program.target.family == TargetFamily::GcnHsa && !entry.isKernel)
      return unsupported(program, entry.name, "a graphics calling convention");
    if (program.target.family == TargetFamily::R600 && !entry.floatMode.roundsToNearest())
      return unsupported(program, entry.name, "directed rounding");
  }
  return Error::success();
}

Error checkAmdInstructions(const GpuProgram &program) {
  if (program.target.family == TargetFamily::GcnHsa)
    return Error::success();
  return refuseFeatures(program, program.target.family == TargetFamily::R600 ? missingFromR600
                                                                             : missingWithoutHsa);
}

} // namespace lanewise
