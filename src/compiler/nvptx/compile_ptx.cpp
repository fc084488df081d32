#include "compiler/nvptx/compile_ptx.h"

#include "abi/manifest_lines.h"
#include "compiler/gpu/code_generation.h"
#include "compiler/gpu/lower_program.h"
#include "compiler/gpu/null_pointers.h"
#include "compiler/gpu/private_arrays.h"
#include "compiler/gpu/retarget.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/call_graph.h"
#include "compiler/kernel/kernels.h"
#include "compiler/nvptx/ptx_entry.h"
#include "compiler/nvptx/ptx_fixes.h"
#include "compiler/nvptx/ptx_wave.h"
#include "compiler/support/llvm_passes.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The first version that has sm_90.
constexpr StringLiteral kPtxVersion = "+ptx78";
/// This one lifts the limit on parameters, and needs a later driver.
constexpr StringLiteral kLargeParametersVersion = "+ptx81";
constexpr uint32_t kMaxUsualParameterBytes = 4096;
constexpr uint32_t kMaxParameterBytes = 32764;
/// More can be had only through local arguments.
constexpr uint64_t kMaxStaticSharedBytes = 48 << 10;

/// PTX has no mode register. Instructions can flush single-precision operands and results together.
Error checkEntryPoint(const GpuProgram &program, const KernelManifest &entry) {
  const auto &[f32, f64] = entry.floatMode;
  if (!entry.floatMode.roundsToNearest())
    return unsupported(program, entry.name, "directed rounding");
  if (f64.denormals != Denormals::Keep ||
      (f32.denormals != Denormals::Keep && f32.denormals != Denormals::Flush))
    return unsupported(program, entry.name, "this way of flushing denormals");
  const uint32_t depth = program.target.maxGroupDepth;
  if (const auto &size = entry.attributes.requiredGroupSize; size && (*size)[2] > depth)
    return unsupported(program, entry.name, "a group that is more than " + Twine(depth) + " deep");
  if (is_contained({"function_name", "inlined_at", "WARP_SZ", "_"}, entry.name))
    return unsupported(program, entry.name, "a keyword of PTX as its name");
  if (!entry.isKernel)
    return unsupported(program, entry.name, "a graphics calling convention");
  if (!all_of(entry.name, [](char letter) { return isAlnum(letter) || letter == '_'; }))
    return unsupported(program, entry.name, "a name with other than ASCII letters, digits and '_'");
  return Error::success();
}

/// CUDA cannot pass a pointer to its constant bank, so constants lie in global memory and are read
/// through the read-only cache.
void moveConstantsToGlobalMemory(Module &module) {
  const unsigned constant = addressSpaceNumber(module, AddressSpace::Constant);
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *load = dyn_cast<LoadInst>(&instruction);
          load && load->getPointerAddressSpace() == constant)
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
  mergeAddressSpace(module, constant, addressSpaceNumber(module, AddressSpace::Global));
}

/// A kernel that synchronises has lost its `noalias`, since other work-items write through the same
/// pointers. A buffer that none of them writes can still be read through the read-only cache.
void markUnwrittenBuffers(Function &kernel, const KernelManifest &record) {
  for (const auto [parameter, argument] : zip(kernel.args(), record.arguments))
    if (argument.kind == ArgumentKind::Pointer && !argument.isWritten)
      parameter.addAttr(Attribute::NoAlias);
}

Error measureSharedMemory(GpuProgram &program, Function &kernel) {
  Expected<Reach> reach = reachOf(&kernel);
  if (!reach)
    return reach.takeError();
  uint64_t &bytes = recordOf(program.manifest, kernel.getName()).localBytes;
  bytes = 0;
  for (const GlobalVariable *variable : reach->variables)
    if (!variable->isDeclaration() &&
        addressSpaceOf(*program.module, variable->getAddressSpace()) == AddressSpace::Local)
      bytes = alignTo(bytes, variable->getAlign().valueOrOne()) +
              kernel.getDataLayout().getTypeAllocSize(variable->getValueType());
  if (bytes > kMaxStaticSharedBytes)
    return unsupported(program, kernel.getName(), "more than 48 KiB of local variables");
  return Error::success();
}

} // namespace

Expected<std::string> compileForNvidia(GpuProgram &program, OutputForm form,
                                       const VariantKey &facts) {
  Module &module = *program.module;
  auto machine = createGpuMachine(tripleOf(program.target), program.target.name, kPtxVersion);
  for (const KernelManifest &record : program.manifest.kernels)
    if (Error error = record.gpu ? checkEntryPoint(program, record) : Error::success())
      return error;

  if (Error error = lowerProgram(program, *machine, PtxWave(),
                                 {program.target.maxGroupItems, "block", "device"}))
    return error;
  moveConstantsToGlobalMemory(module);
  guardNullCasts(module);
  for (Function *kernel : kernelsOf(module)) {
    KernelManifest &record = recordOf(program.manifest, kernel->getName());
    if (facts.disjointBuffers)
      markUnwrittenBuffers(*kernel, record);
    makePtxEntry(*kernel, record, facts);
    if (record.argumentBlockBytes > kMaxParameterBytes)
      return unsupported(program, record.name, "more than 32,764 bytes of arguments");
    if (record.argumentBlockBytes > kMaxUsualParameterBytes)
      machine =
          createGpuMachine(tripleOf(program.target), program.target.name, kLargeParametersVersion);
  }

  unrollOverPrivateArrays(module);
  runLlvmPasses(module, "default<O3>", machine.get());
  fenceAtomicUpdates(module);
  for (Function *kernel : kernelsOf(module)) {
    waitForWholeWarps(*kernel, *machine);
    if (Error error = measureSharedMemory(program, *kernel))
      return error;
  }
  if (form == OutputForm::LlvmIr)
    return printIr(module);
  prepareSymbols(module);
  Expected<std::string> ptx = generateGpuCode(module, *machine, CodeGenFileType::AssemblyFile);
  if (ptx)
    *ptx = finishSymbols(*ptx) + manifestToLines(program.manifest);
  return ptx;
}

} // namespace lanewise
