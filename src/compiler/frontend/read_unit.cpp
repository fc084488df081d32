#include "compiler/frontend/read_unit.h"

#include "compiler/frontend/compile_opencl_c.h"
#include "compiler/frontend/directed_rounding.h"
#include "compiler/frontend/empty_assembly.h"
#include "compiler/frontend/read_llvm_ir.h"
#include "compiler/frontend/read_spirv.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/blocks.h"
#include "compiler/kernel/kernels.h"
#include "compiler/kernel/program_options.h"
#include "compiler/support/failure.h"
#include "compiler/support/limits.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

Expected<std::unique_ptr<Module>> readAnyLanguage(const SourceUnit &unit,
                                                  const BuildOptions &options,
                                                  const FrontendTarget &target,
                                                  LLVMContext &context, Reply &reply) {
  if (unit.content.size() > kMaxSourceBytes)
    return failure(formatv("the program has {0} bytes, over the limit of {1} MiB",
                           unit.content.size(), kMaxSourceBytes >> 20));
  switch (unit.language) {
  case Language::OpenClC:
    return compileOpenClC(unit, options, target, context, reply);
  case Language::LlvmIr:
    return readLlvmIr(unit.content, unit.name, Triple(target.triple), context);
  case Language::SpirV:
    return readSpirV(unit, context);
  }
  llvm_unreachable("the schema admits no other language");
}

/// In C99, `inline` without `static` or `extern` leaves the real definition to another file.
/// Programs rely on there being no need for one.
void keepInlineDefinitions(Module &module) {
  for (Function &function : module)
    if (function.hasAvailableExternallyLinkage())
      function.setLinkage(GlobalValue::LinkOnceODRLinkage);
}

/// SPIR-V and hand-written IR need not say what the address space implies.
void markConstants(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (addressSpaceOf(module, variable.getAddressSpace()) == AddressSpace::Constant)
      variable.setConstant(true);
}

/// `.hi`, `.odd` and `as_type` of a three-element vector read a fourth, whose value OpenCL leaves
/// open. Clang makes it poison, which would spoil the others once they share an integer with it.
void defineFourthElements(Module &module) {
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction);
      if (!shuffle || !isa<PoisonValue>(shuffle->getOperand(1)))
        continue;
      auto *source = dyn_cast<FixedVectorType>(shuffle->getOperand(0)->getType());
      if (!source || source->getNumElements() != 3)
        continue;
      SmallVector<int, 16> mask(shuffle->getShuffleMask());
      std::ranges::replace(mask, PoisonMaskElem, 3);
      shuffle->setShuffleMask(mask);
      shuffle->setOperand(1, Constant::getNullValue(source));
    }
  }
}

} // namespace

std::unique_ptr<Module> readUnit(const SourceUnit &unit, const BuildOptions &options,
                                 const FrontendTarget &target, LLVMContext &context, Reply &reply) {
  for (const std::string &option : options.ignored)
    reply.log += "warning: the build option '" + option + "' has no effect\n";

  Expected<std::unique_ptr<Module>> read = readAnyLanguage(unit, options, target, context, reply);
  if (!read) {
    reply.log += "error: " + toString(read.takeError()) + "\n";
    return nullptr;
  }
  if (!*read)
    return nullptr;

  Module &module = **read;
  keepInlineDefinitions(module);
  lowerEmptyAssembly(module);
  compareHandlesByBits(module);
  markConstants(module);
  defineFourthElements(module);
  normaliseKernels(module);
  if (options.floatMode != FloatMode{})
    protectFloatMode(module, options.floatMode);
  recordProgramOptions(module, {.floatMode = options.floatMode,
                                .relaxedMath = options.relaxedMath,
                                .keepsDebugInfo = options.debugInfo,
                                .forDebugger = options.debugInfo && !options.optimise});
  return std::move(*read);
}

} // namespace lanewise
