#include "compiler/arm/arm_target.h"

#include "compiler/arm/arm_cpu.h"
#include "compiler/arm/cost_tables.h"
#include "compiler/arm/interleaved_loads.h"
#include "compiler/arm/mask_shuffles.h"
#include "compiler/arm/masked_accesses.h"
#include "compiler/arm/memory_order.h"
#include "compiler/arm/narrowed_values.h"
#include "compiler/arm/neon_operations.h"
#include "compiler/cpu/entry/gapped_stores.h"
#include "compiler/cpu/entry/wide_masks.h"
#include "compiler/support/emit_code.h"
#include "compiler/support/failure.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned kNeonBits = 128;

class ArmTarget final : public CpuTarget {
public:
  ArmTarget(TargetMachine *machine, ArmCpu cpu) : CpuTarget(machine), cpu_(std::move(cpu)) {}

  /// A vector takes at least two of NEON's registers, since cores have up to four pipes for them.
  CpuInfo describe(StringRef host) const override {
    return {.lanes = std::max(8U, cpu_.sveBits / 32),
            .missingFeature =
                namesArmCpu(host) ? cpu_.missingFrom(cantFail(parseArmCpu(host))) : "AArch64"};
  }

  const CpuCosts &costs() const override { return armCostsFor(cpu_.sveBits); }

  simd::Abilities abilities() const override {
    return {.hasGather = isWide(),
            .hasScatter = isWide(),
            .tableRegisters = isWide() ? 0U : 4U,
            .mostInterleaved = 4,
            .convertsLongs = true};
  }

  bool hasFusedMultiplyAdd(const Type &real) const override {
    return !real.isHalfTy() || has("fullfp16");
  }

  void addAttributes(Function &function) const override {
    function.addFnAttr("tune-cpu", cpu_.model);
    if (const unsigned scale = cpu_.sveBits / kNeonBits)
      function.addFnAttr(Attribute::getWithVScaleRangeArgs(function.getContext(), scale, scale));
  }

  void chooseLibrary(BuiltinOptions &options) const override {
    options.refinesRoots = !isWide();
    options.hasDotProducts = !isWide() && has("dotprod");
  }

  Value *emitOperation(IRBuilderBase &builder, const Function &operation,
                       ArrayRef<Value *> operands) const override {
    return emitNeonOperation(builder, operation, operands);
  }

  Value *pickBytes(IRBuilderBase &builder, ArrayRef<Value *> table, Value *indices) const override {
    return pickBytesWithNeon(builder, table, indices);
  }

  /// Whatever orders other stores orders `stnp` too.
  void fenceStreamedStores(IRBuilderBase & /*builder*/) const override {}

  void applyLateFixes(Function &function) const override {
    fitMemoryOrderToArm(function);
    exposeInterleavedLoads(function);
    if (!isWide())
      cpu::splitGappedStores(function, /*mostLanes=*/UINT_MAX);
    if (cpu_.sveBits == 0)
      unmaskAccesses(function);
    else if (!isWide())
      fitAccessesToSve128(function);
    cpu::widenMasks(function);
    if (isWide()) {
      shuffleMasksAsBytes(function);
      hideNarrowedValues(function);
    }
  }

  Bytes emitCode(Module &module, CodeGenFileType form) const override {
    return lanewise::emitCode(module, machine(), form, {.isForCpu = true});
  }

private:
  /// LLVM then uses SVE for every vector that NEON could not hold.
  bool isWide() const { return cpu_.sveBits > kNeonBits; }

  ArmCpu cpu_;
};

std::string featuresOf(const ArmCpu &cpu) {
  std::string list = cpu.sveBits == 0 ? "+neon" : "+neon,+sve";
  for (const std::string &feature : cpu.features)
    list += ",+" + feature;
  // A machine without these atomics may have a Cortex-A53 among its cores.
  return cpu.features.contains("lse") ? list : list + ",+fix-cortex-a53-835769";
}

} // namespace

Expected<std::unique_ptr<CpuTarget>> makeArmTarget(StringRef name) {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  const Triple triple("aarch64-unknown-linux-gnu");
  std::string unused;
  const Target *target = TargetRegistry::lookupTarget(triple, unused);
  if (!target)
    return failure("this package of Lanewise cannot compile for AArch64");
  Expected<ArmCpu> cpu = parseArmCpu(name);
  if (!cpu)
    return cpu.takeError();
  // A model's name would bring features that its machine may hide.
  return std::make_unique<ArmTarget>(
      target->createTargetMachine(triple, "generic", featuresOf(*cpu), {}, Reloc::PIC_), *cpu);
}

} // namespace lanewise
