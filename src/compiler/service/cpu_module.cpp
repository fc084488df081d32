#include "compiler/service/cpu_module.h"

#include "abi/cpu_launch.h"
#include "compiler/kernel/kernels.h"
#include "compiler/kernel/program_options.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace lanewise {
namespace {

void setCpuAttributes(Function &function, const TargetMachine &machine, const FloatMode &mode) {
  function.addFnAttr("target-cpu", machine.getTargetCPU());
  function.addFnAttr("target-features", machine.getTargetFeatureString());
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("min-legal-vector-width", "512");
  function.addFnAttr("probe-stack", "inline-asm");
  function.setDoesNotThrow();
  setDenormalAttributes(function, mode);
}

/// Fuses on every CPU that can, rather than where the optimiser sees fit.
void settleMultiplyAdd(IntrinsicInst &call, bool hasFma) {
  IRBuilder<> builder(&call);
  builder.setFastMathFlags(call.getFastMathFlags());
  Value *left = call.getArgOperand(0);
  Value *right = call.getArgOperand(1);
  Value *addend = call.getArgOperand(2);
  call.replaceAllUsesWith(hasFma && !call.getType()->getScalarType()->isHalfTy()
                              ? builder.CreateFMA(left, right, addend)
                              : builder.CreateFAdd(builder.CreateFMul(left, right), addend));
  call.eraseFromParent();
}

/// Relaxed maths lets LLVM reorder, fuse and estimate, and it would do so differently at each
/// vector width. Only the rewrite that pays most is kept, and made here for all variants alike.
void settleRelaxedMath(Instruction &instruction) {
  FastMathFlags flags = instruction.getFastMathFlags();
  const bool mayUseReciprocal = flags.allowReciprocal();
  flags.setAllowReassoc(false);
  flags.setAllowContract(false);
  flags.setAllowReciprocal(false);
  flags.setApproxFunc(false);
  instruction.copyFastMathFlags(flags);

  if (!mayUseReciprocal || instruction.getOpcode() != Instruction::FDiv)
    return;
  auto *divisor = dyn_cast<Constant>(instruction.getOperand(1));
  if (!divisor)
    return;
  IRBuilder<> builder(&instruction);
  Value *reciprocal = builder.CreateFDiv(ConstantFP::get(divisor->getType(), 1.0), divisor);
  if (auto *constant = dyn_cast<Constant>(reciprocal); constant && constant->isNormalFP())
    instruction.replaceAllUsesWith(
        builder.CreateFMulFMF(instruction.getOperand(0), reciprocal, flags));
}

void retargetBody(Function &function, bool hasFma) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (isa<FPMathOperator>(instruction))
      settleRelaxedMath(instruction);
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      call->setCallingConv(CallingConv::C);
      if (call->getIntrinsicID() == Intrinsic::fmuladd)
        settleMultiplyAdd(*cast<IntrinsicInst>(call), hasFma);
    }
  }
}

} // namespace

void retargetToCpu(Module &module, const TargetMachine &machine, const FloatMode &mode) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  const bool hasFma = machine.getMCSubtargetInfo()->checkFeatures("+fma");
  for (Function &function : module) {
    function.setCallingConv(CallingConv::C);
    if (function.isDeclaration())
      continue;
    setCpuAttributes(function, machine, mode);
    retargetBody(function, hasFma);
  }
  // A program may call something memset, or kEntrySymbol, and must not be taken at its word.
  for (GlobalObject &symbol : module.global_objects())
    if (!symbol.isDeclaration() && symbol.hasName())
      symbol.setName((symbol.getName() + kProgramSymbolSuffix).str());
}

void exportEntry(Module &module, const TargetMachine &machine, const KernelManifest &kernel) {
  Function &groups = *module.getFunction(kEntrySymbol);
  groups.setName(kernel.name + ".kernel");
  groups.setVisibility(GlobalValue::DefaultVisibility);
  groups.setLinkage(GlobalValue::InternalLinkage);

  Function &entry = *Function::Create(groups.getFunctionType(), GlobalValue::ExternalLinkage,
                                      kEntrySymbol, module);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &entry));
  const SmallVector<Value *> arguments(make_pointer_range(entry.args()));
  builder.CreateCall(&groups, arguments)->setTailCall();
  builder.CreateRetVoid();

  for (Function &function : module) {
    if (!function.isDeclaration()) {
      setCpuAttributes(function, machine, kernel.floatMode);
      function.setUWTableKind(UWTableKind::Default);
    }
  }
}

} // namespace lanewise
