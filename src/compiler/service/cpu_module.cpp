#include "compiler/service/cpu_module.h"

#include "abi/cpu_launch.h"
#include "compiler/cpu/prepare/settled_floats.h"
#include "compiler/kernel/kernels.h"
#include "compiler/kernel/program_options.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

void setCpuAttributes(Function &function, const CpuTarget &target, const FloatMode &mode) {
  function.addFnAttr("target-cpu", target.machine().getTargetCPU());
  function.addFnAttr("target-features", target.machine().getTargetFeatureString());
  target.addAttributes(function);
  function.addFnAttr("probe-stack", "inline-asm");
  function.setDoesNotThrow();
  setDenormalAttributes(function, mode);
}

} // namespace

void retargetToCpu(Module &module, const CpuTarget &target, const FloatMode &mode) {
  module.setTargetTriple(target.machine().getTargetTriple());
  module.setDataLayout(target.machine().createDataLayout());
  for (Function &function : module) {
    function.setCallingConv(CallingConv::C);
    cpu::settleFloats(function, [&](const Type &real) { return target.hasFusedMultiplyAdd(real); });
    if (function.isDeclaration())
      continue;
    setCpuAttributes(function, target, mode);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        call->setCallingConv(CallingConv::C);
  }
  // A program may call something memset, or kEntrySymbol, and must not be taken at its word.
  for (GlobalObject &symbol : module.global_objects())
    if (!symbol.isDeclaration() && symbol.hasName())
      symbol.setName((symbol.getName() + kProgramSymbolSuffix).str());
}

void exportEntry(Module &module, const CpuTarget &target, const KernelManifest &kernel) {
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
      setCpuAttributes(function, target, kernel.floatMode);
      function.setUWTableKind(UWTableKind::Default);
    }
  }
}

} // namespace lanewise
